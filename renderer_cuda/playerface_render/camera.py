"""From the world to clip space, and from clip space to the picture."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playerface_render.errors import RenderError
from playerface_render.tensors import full_precision

_SMALLEST_W = 1e-6


@dataclass(frozen=True)
class Camera:
    """A perspective camera that looks down -z in a right-handed world whose y is up.

    `focal` is in picture widths: at distance d the picture is d / focal wide. `aspect` is width over height.
    """

    position: tuple[float, float, float] = (0.0, 0.0, 1.0)
    focal: float = 2.0
    near: float = 0.01
    far: float = 100.0
    aspect: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.near < self.far and self.focal > 0 and self.aspect > 0):
            raise RenderError(f"A camera needs 0 < near < far and a positive focal and aspect, not {self}.")

    def to_clip(self, points: Tensor) -> Tensor:
        """[..., 3] world points to [..., 4] OpenGL clip coordinates; w is the distance along the view."""
        # Scalar arithmetic: autocast would lower a matrix product, and a constant tensor means a copy to the GPU.
        x, y, z = full_precision(points).unbind(-1)
        distance = self.position[2] - z
        depth_range = self.far - self.near
        return torch.stack(
            [
                (x - self.position[0]) * (2 * self.focal),
                (y - self.position[1]) * (2 * self.focal * self.aspect),
                distance * ((self.far + self.near) / depth_range) - 2 * self.far * self.near / depth_range,
                distance,
            ],
            dim=-1,
        )


def to_picture(clip: Tensor) -> Tensor:
    """[..., 4] clip coordinates to [..., 2] fractions of the picture; (0, 0) is its top left corner.

    A point at or behind the camera has no place in the picture, and gets a finite one far outside it.
    """
    x, y, _, w = full_precision(clip).unbind(-1)
    w = w.clamp_min(_SMALLEST_W)
    return torch.stack([0.5 + 0.5 * x / w, 0.5 - 0.5 * y / w], dim=-1)
