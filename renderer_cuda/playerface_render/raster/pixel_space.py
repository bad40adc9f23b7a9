"""The space in which our own back ends do their geometry."""

import torch
from torch import Tensor


def to_pixel_space(clip: Tensor, height: int, width: int) -> Tensor:
    """Homogeneous (x, y, z, w) in doubles, in which (x / w, y / w) is a pixel's (column, row) at its centre.

    Nothing is divided by w, so a triangle that passes the camera needs no clipping. Doubles keep the
    edge functions of slivers exact enough, and those are what a silhouette is made of.
    """
    viewport = [[width / 2, 0, 0, 0], [0, -height / 2, 0, 0], [0, 0, 1, 0], [(width - 1) / 2, (height - 1) / 2, 0, 1]]
    return clip.double() @ torch.tensor(viewport, dtype=torch.float64, device=clip.device)


def line_through(start: Tensor, end: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """(a, b, c) such that a * column + b * row + c is zero along an edge given in pixel space."""
    (x0, y0, _, w0), (x1, y1, _, w1) = start.unbind(-1), end.unbind(-1)
    # Not linalg.cross: its fused multiply-adds would leave the two sides of an edge not exactly opposite.
    return y0 * w1 - w0 * y1, w0 * x1 - x0 * w1, x0 * y1 - y0 * x1
