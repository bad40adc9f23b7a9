"""Fits the stylist's head to CelebA: python -m playerface.training.stylist STORE CELEBA OUT

The encoder is frozen, so each photo is looked at once and the head is fitted to what was seen, in a few minutes.
Its colours are those of the person's other photos, so that what this photo's light did is of no use to it.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from playerface.character.stylist import ATTRIBUTES, Glance, Stylist, StylistHead
from playerface.perception.colours import measure_colours
from playerface.perception.layers import cpu_autocast
from playerface.perception.parser import load_parser
from playerface.rig.colours import lightness
from playerface.rig.params import COLOUR_NAMES, SKIN
from playerface_data.pictures import as_images
from playerface_data.sources.celeba import ATTRIBUTE_FILES, read_attributes
from playerface_data.sources.photo import Tree
from playerface_data.store import Split, Store

_STEPS, _BATCH = 2500, 256
_TONES = torch.tensor([0.0, 0.35, 0.42, 0.5, 0.58, 0.66, 1.0])


class Examples(NamedTuple):
    glance: Glance
    colours: Tensor  # [N, 5, 3]; NaN where the person has no other photo that shows the part
    attributes: Tensor  # [N, attributes]; NaN where unknown


@torch.no_grad()
def look_at(stylist: Stylist, store: Store, split: Split, attributes: dict[str, list[int]]) -> Examples:
    parser, rows, glances, as_taken = load_parser(), store.rows(split), [], []
    for some in tqdm(np.array_split(rows, len(rows) // 32 + 1), desc="look", disable=None):
        photos = as_images(torch.from_numpy(store.images[some]))
        with cpu_autocast():
            parsing = parser(photos)
            parts = parsing.parts(photos.shape[-1])
            glances.append(stylist.glance(relit(photos), parts, parsing.landmarks))
        as_taken.append(measure_colours(photos, parts, parsing.landmarks))
    unknown = [torch.nan] * len(ATTRIBUTES)
    labels = torch.tensor([attributes.get(Path(store.names[row]).stem, unknown) for row in rows])
    usual = _of_the_others(torch.cat(as_taken), torch.from_numpy(store.labels["person"][rows].copy()))
    return Examples(Glance(*map(torch.cat, zip(*glances, strict=True))), usual, labels)


def relit(photos: Tensor) -> Tensor:
    """Half of them dimmer or brighter, and warmer or cooler."""
    exposure, warmth, green = torch.randn(3, len(photos), 1).clamp(-2, 2) * (torch.rand(len(photos), 1) < 0.5)
    gain = 0.2 * exposure - 0.06 * exposure.abs() + 0.07 * warmth * torch.tensor([1, 0, -1.4])
    return (photos * (gain + 0.025 * green * torch.tensor([0, 1, 0])).exp()[..., None, None]).clamp(0, 1)


def _of_the_others(colours: Tensor, people: Tensor) -> Tensor:
    _, person = people.unique(return_inverse=True)
    values = torch.stack([colours.nan_to_num(), (~colours.isnan()).float()], 1)
    others = torch.zeros_like(values).index_add(0, person, values)[person] - values
    return (others[:, 0] / others[:, 1]).where((others[:, 1] > 0.5) & (people >= 0)[:, None, None], torch.nan)


def _tone(examples: Examples) -> Tensor:
    return torch.bucketize(lightness(examples.colours[:, SKIN]).nan_to_num(0.55), _TONES[1:-1])


def fit(head: StylistHead, examples: Examples) -> None:
    # Rare skin tones are drawn more often, or dark skin would be pulled towards CelebA's average.
    tone, labelled = _tone(examples), ~examples.attributes[:, 0].isnan()
    chances = tone.bincount()[tone] ** -0.7 * (1 + 2 * labelled)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, _STEPS)
    for rows in tqdm(chances.multinomial(_STEPS * _BATCH, True).view(_STEPS, -1), desc="fit", disable=None):
        colours, logits = head(Glance(*(column[rows] for column in examples.glance)))
        wanted, labels = examples.colours[rows], examples.attributes[rows]
        miss = (colours / wanted.nan_to_num(1).clamp_min(0.02)).log() * ~wanted.isnan()
        hue_miss = miss - miss.mean(2, keepdim=True)
        known = labelled[rows]
        mistakes = F.binary_cross_entropy_with_logits(logits[known], labels[known])
        optimiser.zero_grad()
        (mistakes + 2 * miss.abs().mean() + 4 * hue_miss.abs().mean()).backward()
        optimiser.step()
        schedule.step()
    head.eval()


@torch.no_grad()
def score(stylist: Stylist, examples: Examples) -> dict[str, dict[str, list[float]]]:
    """Each score is followed by its baselines."""
    colours, chances = stylist.style(examples.glance)
    wanted, tone, labels = examples.colours, _tone(examples), examples.attributes
    answers = torch.stack([colours, examples.glance.measured, wanted.nanmean(0).expand_as(wanted)])
    errors = (answers - wanted).abs().mean(3).nanmean(1).T
    excess = lightness(answers[:, :, SKIN] - wanted[:, SKIN])
    known = ~labels[:, 0].isnan()
    right, commonness = ((chances > 0.5) == labels)[known].float().mean(0), labels[known].mean(0)
    accuracies = torch.stack([right, commonness.maximum(1 - commonness)], 1)
    return {
        "colour error; as measured; average colour": dict(zip(COLOUR_NAMES, errors.tolist(), strict=True)),
        "skin too light by; as measured; average colour": {
            f"up to {limit:.2f}": excess[:, tone == index].nanmean(1).tolist() for index, limit in enumerate(_TONES[1:])
        },
        "accuracy; commoner answer": dict(zip(ATTRIBUTES, accuracies.tolist(), strict=True)),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "celeba", "out"):
        options.add_argument(name, type=Path)
    arguments = options.parse_args()
    torch.manual_seed(0)
    stylist, store = Stylist(), Store(arguments.store)
    if not (listing := Tree(arguments.celeba).find(*ATTRIBUTE_FILES)):
        options.error(f"{arguments.celeba}: has no {ATTRIBUTE_FILES[0]}")
    attributes = read_attributes(listing, ATTRIBUTES)
    fit(stylist.head, look_at(stylist, store, Split.TRAIN, attributes))
    stylist.bundle(["non-commercial research (trained on CelebA)"]).save(arguments.out)
    for title, scores in score(stylist, look_at(stylist, store, Split.VALIDATION, attributes)).items():
        print(title, json.dumps({name: [round(value, 3) for value in row] for name, row in scores.items()}))


if __name__ == "__main__":
    main()
