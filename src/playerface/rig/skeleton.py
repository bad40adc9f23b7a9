"""Identity sliders move a tree of joints (Eq. 12 and 13)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playerface.rig.params import NEUTRAL_SLIDER
from playerface.rig.record import TensorRecord
from playerface.rig.transforms import about, compose, rotation

CHANNELS = ("tx", "ty", "tz", "rx", "ry", "rz", "sx", "sy", "sz")


@dataclass(eq=False, repr=False)
class Skeleton(TensorRecord):
    """Joints are sorted by depth, and at rest each has the head's axes."""

    parents: Tensor  # [J]; -1 for a root
    pivots: Tensor  # [J, 3]
    drives: Tensor  # [sliders, J, 9]: each channel's metres, radians or log scale when the slider is at 1

    def __post_init__(self) -> None:
        super().__post_init__()
        depths: list[int] = []
        for parent in self.parents.tolist():
            depths.append(0 if parent < 0 else depths[parent] + 1)
        if depths != sorted(depths):
            raise ValueError("joints are not sorted by depth")
        self._level_sizes = [depths.count(depth) for depth in range(depths[-1] + 1)]

    def forward(self, identity: Tensor) -> Tensor:
        """[B, sliders] to [B, J, 3, 4], from the rest mesh to the character's."""
        channels = torch.einsum("bs,sjc->bjc", 2 * (identity - NEUTRAL_SLIDER), self.drives)
        translation, angles, log_scale = channels.split(3, -1)
        local = about(self.pivots, rotation(angles) * log_scale.exp()[..., None, :], translation)
        world, *levels = local.split(self._level_sizes, 1)
        for level, parents in zip(levels, self.parents.split(self._level_sizes)[1:], strict=True):
            world = torch.cat([world, compose(world[:, parents], level)], 1)
        return world
