"""Likeness, neutrality and landmark error of the characters that `create` makes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from playerface.character.create import Creator
from playerface.character.file import Character
from playerface.character.plausibility import measure_features
from playerface.character.portrait import Shot
from playerface.errors import PhotoError, PlayerfaceError
from playerface.evaluation.judges import Judge
from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.likeness import RankOne
from playerface.evaluation.neutrality import Neutrality
from playerface.evaluation.people import Person, Picture
from playerface.perception.align import Landmarker, crop
from playerface.rig import FaceParams, Rig
from playerface_data.landmarks import five_points

_EYE_DISTANCE = 62.0  # millimetres, for lengths in a photo


class Made(NamedTuple):
    character: Character
    landmarks: Tensor  # [68, 2]: the photo's


def make_all(creator: Creator, landmarker: Landmarker, pictures: dict[str, Picture]) -> list[Made]:
    made = []
    for name, picture in tqdm(pictures.items(), desc="create", unit="photo", disable=None):
        try:
            sitting = creator.photographer.sitting(picture())
        except PhotoError as error:
            raise PlayerfaceError(f"person {name}: {error}") from error
        (landmarks,) = landmarker(crop(sitting.photo, sitting.face.to_frame, landmarker.size)[None])
        made.append(Made(creator.maker([sitting]), torch.tensor(landmarks)))
    return made


@torch.no_grad()
def likeness(creator: Creator, judge: Judge, people: Sequence[Person], made: Sequence[Made]) -> dict[str, float]:
    """Of the very picture that `create` writes, and of the same with every slider in the middle."""
    gallery = torch.stack([judge(person.gallery()) for person in people])
    middle, seen = creator.rig.neutral().identity, []
    for person, (character, _) in zip(tqdm(people, desc="judge", disable=None), made, strict=True):
        unshaped = character._replace(params=character.params._replace(identity=middle))
        portraits = [np.array(creator.studio.portrait(one, Shot())) for one in (character, unshaped)]
        seen.append(torch.stack([judge(picture) for picture in (*portraits, person.smiling())]))
    characters, without_sliders, photos = torch.stack(seen, 1)

    def rank_one(embeddings: Tensor, rows: Sequence[int] = range(len(people))) -> float:
        return float(RankOne(gallery)(embeddings[[*rows]], torch.tensor(rows)))

    scores = {
        "rank_1": rank_one(characters),
        "rank_1_without_sliders": rank_one(without_sliders),
        "rank_1_by_chance": 1 / len(people),
        "rank_1_of_the_photo": rank_one(photos),
    }
    for group in sorted({group for person in people for group in person.groups}):
        rows = [row for row, person in enumerate(people) if group in person.groups]
        scores[f"rank_1 for {group} ({len(rows)})"] = rank_one(characters, rows)
    return scores


def neutrality(rig: Rig, smiling: Sequence[Made], calm: Sequence[Made]) -> dict[str, float]:
    """The baseline takes the photo's landmarks as the character's shape, which removes no expression."""
    landmarks = torch.stack([_landmarks(smiling), _landmarks(calm)], 1)
    right_eye, left_eye, _, right, left = torch.from_numpy(five_points(landmarks.numpy())).unbind(2)
    in_photos = _EYE_DISTANCE * (left - right).norm(dim=-1) / (left_eye - right_eye).norm(dim=-1)
    both = _params(smiling), _params(calm)
    features = [measure_features(rig, params) for params in both]
    widths = torch.stack([some.mouth_width for some in features], 1)
    scores = Neutrality()(torch.stack([params.identity for params in both], 1), widths, in_photos)
    baselines = Neutrality()(landmarks.flatten(2), in_photos, in_photos)
    result = {
        name + suffix: found[name] for name in scores for suffix, found in (("", scores), ("_in_photos", baselines))
    }
    result |= {"widest_lip_gap_mm": features[0].lip_gap.max(), "narrowest_eyes_mm": features[0].eye_opening.min()}
    return {name: float(score) for name, score in result.items()}


def landmark_error(creator: Creator, made: Sequence[Made]) -> dict[str, float]:
    true = _landmarks(made)
    scores = LandmarkError(true.mean(0))(creator.maker.renderer.landmarks(_params(made)), true)
    return {name: float(score) for name, score in scores.items()}


def _params(made: Sequence[Made]) -> FaceParams:
    return FaceParams(*map(torch.cat, zip(*(one.character.params for one in made), strict=True)))


def _landmarks(made: Sequence[Made]) -> Tensor:
    return torch.stack([one.landmarks for one in made])
