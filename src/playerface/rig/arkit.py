"""ARKit's 52 face shapes, which engines and face trackers animate by name."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playerface.rig.record import TensorRecord

# Apple's order. Left and right are the character's own.
# fmt: off
ARKIT_NAMES = (
    "eyeBlinkLeft", "eyeLookDownLeft", "eyeLookInLeft", "eyeLookOutLeft", "eyeLookUpLeft", "eyeSquintLeft",
    "eyeWideLeft", "eyeBlinkRight", "eyeLookDownRight", "eyeLookInRight", "eyeLookOutRight", "eyeLookUpRight",
    "eyeSquintRight", "eyeWideRight", "jawForward", "jawLeft", "jawRight", "jawOpen", "mouthClose", "mouthFunnel",
    "mouthPucker", "mouthLeft", "mouthRight", "mouthSmileLeft", "mouthSmileRight", "mouthFrownLeft", "mouthFrownRight",
    "mouthDimpleLeft", "mouthDimpleRight", "mouthStretchLeft", "mouthStretchRight", "mouthRollLower", "mouthRollUpper",
    "mouthShrugLower", "mouthShrugUpper", "mouthPressLeft", "mouthPressRight", "mouthLowerDownLeft",
    "mouthLowerDownRight", "mouthUpperUpLeft", "mouthUpperUpRight", "browDownLeft", "browDownRight", "browInnerUp",
    "browOuterUpLeft", "browOuterUpRight", "cheekPuff", "cheekSquintLeft", "cheekSquintRight", "noseSneerLeft",
    "noseSneerRight", "tongueOut",
)
# fmt: on

_SMALLEST_OFFSET = 1e-5


@dataclass(eq=False, repr=False)
class ArkitShapes(TensorRecord):
    """For export only. Each shape moves a small part of the head, and only that part is kept."""

    counts: Tensor  # [52]: how many vertices each moves
    moved: Tensor  # [N]: those vertices, shape after shape
    offsets: Tensor  # [N, 3]

    @classmethod
    def of(cls, shapes: Tensor) -> "ArkitShapes":
        """From [52, V, 3] offsets."""
        moves = shapes.norm(dim=-1) > _SMALLEST_OFFSET
        return cls(moves.sum(1), moves.nonzero()[:, 1].int(), shapes[moves].half().float())

    def dense(self, vertices: int) -> Tensor:
        """[52, vertices, 3]. Vertices beyond the head's, which are a hairstyle's, stay still."""
        shapes = self.offsets.new_zeros(len(self.counts), vertices, 3)
        shapes[torch.repeat_interleave(self.counts), self.moved.long()] = self.offsets
        return shapes
