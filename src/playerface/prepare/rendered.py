"""A rig's random people become a store, with exact landmarks, parts and sliders."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.perception.align import align_by_landmarks, crop_parts
from playerface.perception.layers import resize
from playerface.prepare.fill import fill_store
from playerface.rig import CharacterRenderer, Rig, random_faces, random_lighting
from playerface_data.pictures import as_pixels
from playerface_data.splits import assign_splits
from playerface_data.store import Face, Split, Store, StoreWriter

_CHUNK = 16
_OVERSIZE = 1.3  # aligning resamples each picture
_POKER_FACE_SHARE = 0.2  # frontal and expressionless, so that the neutral pool is never empty
_TURN_SPREAD = (0.09, 0.2, 0.02)  # nod, turn and tilt, over their range; alignment undoes tilt


def prepare_rendered(rig: Rig, out: Path, count: int, size: int, seed: int = 0) -> Store:
    if count < 1:
        raise PlayerfaceError("count: must be positive")
    writer = StoreWriter(out, size, {"layout": "rendered", "rig": rig.fingerprint, "count": count, "seed": seed})
    splits = assign_splits([str(person) for person in range(count)], [None] * count)
    renderer = CharacterRenderer(rig)
    starts = range(writer.done, count, _CHUNK)
    chunks = ([*_faces(renderer, start, splits[start : start + _CHUNK], size, seed)] for start in starts)
    return fill_store(writer, chunks, count)


@torch.no_grad()
def _faces(renderer: CharacterRenderer, first: int, splits: list[Split], size: int, seed: int) -> Iterator[Face]:
    rig, count, drawn_size = renderer.rig, len(splits), round(size * _OVERSIZE)
    generator = torch.Generator().manual_seed(hash((seed, first)))
    faces = random_faces(rig, count, generator)
    lively = torch.rand(count, 1, generator=generator) > _POKER_FACE_SHARE
    turns = torch.randn(count, 3, generator=generator).clamp(-2.5, 2.5) * torch.tensor(_TURN_SPREAD)
    pose = torch.cat([torch.zeros(count, 3), turns * torch.where(lively, 1.0, 0.2)], 1)
    traits = faces.traits.clone()
    traits[:, rig.traits.shaping] = rig.traits.defaults[rig.traits.shaping]  # the stored sliders are the whole shape
    faces = faces._replace(expression=faces.expression * lively, pose=pose, traits=traits)
    lighting, background = random_lighting(count, generator), _backgrounds(count, drawn_size, generator)
    drawn = renderer(faces, drawn_size, lighting=lighting, background=background, parts=True)
    assert drawn.parts is not None
    for index, (pixels, split) in enumerate(zip(as_pixels(drawn.image), splits, strict=True)):
        face = align_by_landmarks(pixels, drawn.landmarks[index].numpy() * drawn_size, size)
        parts = crop_parts(drawn.parts[index].numpy(), pixels, face.to_frame, size)
        person, sliders = first + index, faces.identity[index].numpy()
        yield Face(f"{person:06}", face.image, face.landmarks, person, split, parts=parts, sliders=sliders)


def _backgrounds(count: int, size: int, generator: torch.Generator) -> Tensor:
    """From plain walls to blotches."""

    def uniform(channels: int, side: int) -> Tensor:
        return torch.rand(count, channels, side, side, generator=generator)

    blotches = sum(resize(uniform(3, side) + uniform(1, side) - 1, size, size) for side in (3, 9)) * uniform(1, 1) ** 2
    return (0.7 * uniform(1, 1) + 0.3 * uniform(3, 1) + 0.5 * blotches).clamp(0, 1)
