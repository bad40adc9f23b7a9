"""Losses on two photos of each person, the second half of a batch against the first. They are not in the paper."""

import torch
from torch import Tensor, nn

from playerface.character.plausibility import measure_features
from playerface.rig import FaceParams, Rig
from playerface_data.landmarks import LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE

_MEMORY = 0.98
_MILLIMETRE = 0.3  # of the mouth's width counts as much as this much of one slider
_TRAIT = 0.5
_FULL_SMILE = 0.15  # widens the mouth by this much of the distance between the eyes


def _change(values: Tensor) -> Tensor:
    first, second = values.chunk(2)
    return second - first


def _character(rig: Rig, params: FaceParams) -> Tensor:
    width = measure_features(rig, params).mouth_width[:, None]
    return torch.cat([params.identity, _TRAIT * params.traits, _MILLIMETRE * width], 1)


def same_person(rig: Rig, params: FaceParams) -> Tensor:
    return _change(_character(rig, params)).square().mean(1)


class SmileLeak(nn.Module):
    """The squared length of what a smile adds to a character, on average.

    One batch says little about an average, so it is multiplied by a running mean, which gives the same gradient.
    Only differences within a person count: people who smile more may well look different.
    """

    leak: Tensor

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = rig
        self.register_buffer("leak", torch.zeros(len(rig.slider_names) + len(rig.trait_names) + 1))

    def forward(self, params: FaceParams, landmarks: Tensor) -> Tensor:
        right, left = MOUTH_CORNERS
        span = (landmarks[:, LEFT_EYE].mean(1) - landmarks[:, RIGHT_EYE].mean(1)).norm(dim=1)
        smile = (landmarks[:, left] - landmarks[:, right]).norm(dim=1) / (span * _FULL_SMILE)
        leak = (_change(smile)[:, None] * _change(_character(self.rig, params))).mean(0)
        so_far = self.leak.clone()
        self.leak.lerp_(leak.detach(), 1 - _MEMORY)
        return (leak * so_far).sum()
