"""Antialiasing's differentiable half: blending the two pixels on either side of a silhouette."""

from typing import NamedTuple

import torch
from torch import Tensor

from playerface_render.raster.pixel_space import line_through


class Crossings(NamedTuple):
    """N places where a silhouette edge passes between the centres of two neighbouring pixels.

    `inner` is the pixel on the surface that ends there and `outer` is its neighbour, as indices into B * H * W.
    `start` and `end` are the edge's vertices, as indices into B * V.
    """

    inner: Tensor
    outer: Tensor
    start: Tensor
    end: Tensor


def blend_crossings(image: Tensor, points: Tensor, crossings: Crossings) -> Tensor:
    """The pixel that an edge cuts takes its neighbour's colour by the share that is cut off.

    That share moves with the edge's `points` (in pixel space), which is where silhouette gradients come from.
    """
    _, height, width, channels = image.shape
    inner, outer, start, end = crossings
    column, row = inner % width, inner // width % height
    step_x, step_y = outer % width - column, outer // width % height - row
    ends = points.flatten(0, 1).index_select(0, torch.cat([start, end])).unflatten(0, (2, -1))
    a, b, c = line_through(*ends).unbind(-1)
    reach = (-(a * column + b * row + c) / (a * step_x + b * step_y)).clamp(0, 1)
    overhang = (reach - 0.5).to(image.dtype)
    pixels = image.reshape(-1, channels)
    inner_colour, outer_colour = pixels.index_select(0, torch.cat([inner, outer])).unflatten(0, (2, -1))
    cut = torch.where(overhang > 0, outer, inner)
    return pixels.index_add(0, cut, overhang[:, None] * (inner_colour - outer_colour)).view(image.shape)
