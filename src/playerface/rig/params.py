"""The numbers that describe a face."""

from typing import NamedTuple

from torch import Tensor

NEUTRAL_SLIDER = 0.5
POSE_SIZE = 6
COLOUR_NAMES = ("skin", "lips", "brows", "iris", "hair")
SKIN, LIPS, BROWS, IRIS, HAIR = range(len(COLOUR_NAMES))


class FaceParams(NamedTuple):
    identity: Tensor  # [B, sliders] in 0..1; 0.5 is neutral
    expression: Tensor  # [B, expressions] in 0..1
    pose: Tensor  # [B, 6] in -1..1: translation x y z, then rotation x y z, each over its range
    colours: Tensor  # [B, 5, 3] sRGB in 0..1: each part's mean in a front render under the default light
    traits: Tensor  # [B, traits] in 0..1: the base head, facial hair, lines and make-up

    def rows(self, chosen: slice) -> "FaceParams":
        return FaceParams(*(values[chosen] for values in self))
