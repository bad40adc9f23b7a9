"""What bones cannot change: the base head, facial hair, lines and make-up. Each trait is an amount from 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from playerface.rig.params import COLOUR_NAMES
from playerface.rig.record import TensorRecord
from playerface.rig.surface import decode_picture, shrunk

FACIAL_HAIR = ("stubble", "moustache", "chin_beard", "cheek_beard")
MASCULINITY = "masculinity"
# An imported head's: at 1 it has the default head's proportions, which is where a likeness is best begun.
AVERAGE_FACE = "average_face"


@dataclass(eq=False, repr=False)
class Traits(TensorRecord):
    """A trait may reshape the rest mesh, leave a mark on the skin, or both."""

    defaults: Tensor  # [traits]: the amounts of the rig's own head
    shaping: Tensor  # [S]: which traits have a shape
    shapes: Tensor  # [S, V, 3]: offsets for each unit beyond the default
    marking: Tensor  # [M]: which traits have a mark
    encoded_marks: Tensor  # WebP: each mark's coverage, one above the other
    window: Tensor  # [2, 2]: the UVs of the marks' top left and bottom right corners
    tints: Tensor  # [M, 3]: what a mark multiplies the skin by
    pigments: Tensor  # [M, 5]: how much of each of the character's colours it lays on top

    @classmethod
    def none(cls, vertices: int) -> "Traits":
        return cls(
            defaults=torch.zeros(0),
            shaping=torch.zeros(0, dtype=torch.long),
            shapes=torch.zeros(0, vertices, 3),
            marking=torch.zeros(0, dtype=torch.long),
            encoded_marks=torch.zeros(0, dtype=torch.uint8),
            window=torch.zeros(2, 2),
            tints=torch.zeros(0, 3),
            pigments=torch.zeros(0, len(COLOUR_NAMES)),
        )

    @cached_property
    def texels(self) -> NDArray[np.uint8]:
        """[M, h, w]"""
        stacked = decode_picture(self.encoded_marks, cv2.IMREAD_GRAYSCALE)
        return stacked.reshape(len(self.marking), -1, stacked.shape[1])

    def marks(self, shrink: int = 1) -> Tensor:
        """[M, h / shrink, w / shrink]"""
        return torch.from_numpy(np.stack([shrunk(mark, shrink) for mark in self.texels])).to(self.window) / 255

    def in_window(self, uv: Tensor) -> Tensor:
        return (uv - self.window[0]) / (self.window[1] - self.window[0])

    def window_in(self, side: int) -> tuple[slice, slice]:
        """The marks' rows and columns in a square texture."""
        (left, top), (right, bottom) = (self.window * side).round().long().tolist()
        return slice(top, bottom), slice(left, right)

    def mark(self, albedo: Tensor, marks: Tensor, amounts: Tensor, pigments: Tensor) -> Tensor:
        """`albedo` [B, 3, H, W] under samples of the marks [B, M, H, W], given the character's [B, 3, 5] pigments."""
        batch = len(albedo)
        shared = torch.cat([self.tints.log(), self.pigments.sum(1, keepdim=True)], 1).T.expand(batch, -1, -1)
        inks = torch.cat([shared, pigments @ self.pigments.T], 1) * amounts[:, None, self.marking]
        log_tint, cover, paint = (inks @ marks.flatten(2)).unflatten(2, albedo.shape[2:]).split([3, 1, 3], 1)
        return albedo * log_tint.exp() * (1 - cover).clamp_min(0) + paint / cover.clamp_min(1)
