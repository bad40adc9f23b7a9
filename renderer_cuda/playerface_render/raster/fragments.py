"""What rasterising leaves at each pixel, and what a back end must do with it."""

from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from playerface_render.topology import Topology


@dataclass(frozen=True)
class Fragments:
    """The nearest triangle at each pixel's centre. Row 0 is the top.

    `triangle_ids` [B, H, W] is int32, and -1 on the background. `barycentrics` [B, H, W, 3] are perspective-correct,
    zero on the background, and carry gradients to `clip`.
    """

    triangle_ids: Tensor
    barycentrics: Tensor
    clip: Tensor
    topology: Topology

    @property
    def mask(self) -> Tensor:
        """[B, H, W, 1]: one where a triangle is, else zero. Antialias it to get coverage with gradients."""
        return (self.triangle_ids >= 0)[..., None].to(self.barycentrics.dtype)


class Backend(Protocol):
    """`Rasteriser`'s three operations, on tensors that it has already checked."""

    def rasterise(self, clip: Tensor, topology: Topology, height: int, width: int) -> Fragments: ...

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor) -> Tensor: ...

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor: ...
