"""Identity sliders that drive morph targets."""

from dataclasses import dataclass

from torch import Tensor

from playerface.rig.params import NEUTRAL_SLIDER
from playerface.rig.record import TensorRecord


@dataclass(eq=False, repr=False)
class IdentityMorphs(TensorRecord):
    ends: Tensor  # [2, sliders, K]: each morph's weight with the slider at 0, and at 1; in the middle it is zero
    shapes: Tensor  # [K, V, 3], added before skinning

    def forward(self, identity: Tensor) -> Tensor:
        """[B, sliders] to [B, K] weights."""
        signed = 2 * (identity - NEUTRAL_SLIDER)
        above = (signed + signed.abs()) / 2  # unlike relu, it leaves a gradient in the middle
        return (above - signed) @ self.ends[0] + above @ self.ends[1]
