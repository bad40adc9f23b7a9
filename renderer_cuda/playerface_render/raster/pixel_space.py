"""The space in which our own back ends do their geometry."""

import torch
from torch import Tensor


def to_pixel_space(clip: Tensor, height: int, width: int) -> Tensor:
    """Homogeneous (x, y, z, w) in doubles, in which (x / w, y / w) is a pixel's (column, row) at its centre.

    Nothing is divided by w, so a triangle that passes the camera needs no clipping. Doubles keep the
    edge functions of slivers exact enough, and those are what a silhouette is made of.
    """
    x, y, z, w = clip.double().unbind(-1)
    return torch.stack([x * (width / 2) + w * ((width - 1) / 2), w * ((height - 1) / 2) - y * (height / 2), z, w], -1)
