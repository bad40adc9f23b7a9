"""Antialiasing's differentiable half: blending the two pixels on either side of a silhouette."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from playerface_render.raster.fragments import Fragments
from playerface_render.raster.pixel_space import line_through, to_pixel_space
from playerface_render.topology import Topology


class Crossings(NamedTuple):
    """N places where a silhouette edge passes between the centres of two neighbouring pixels.

    `inner` is the pixel on the surface that ends there and `outer` is its neighbour, as indices into B * H * W.
    `start` and `end` are the edge's vertices, as indices into B * V.
    """

    inner: Tensor
    outer: Tensor
    start: Tensor
    end: Tensor


# From points in pixel space, the topology and the triangle ids.
CrossingSearch = Callable[[Tensor, Topology, Tensor], Crossings]


def blend_silhouettes(image: Tensor, fragments: Fragments, search: CrossingSearch) -> Tensor:
    """The pixel that an edge cuts takes its neighbour's colour by the share that is cut off.

    That share moves with the edge's vertices, which is where silhouette gradients come from.
    """
    _, height, width, channels = image.shape
    clip = fragments.clip
    inner, outer, start, end = search(
        to_pixel_space(clip.detach(), height, width), fragments.topology, fragments.triangle_ids
    )
    column, row = inner % width, inner // width % height
    step = outer - inner
    ends = to_pixel_space(clip.flatten(0, 1).index_select(0, torch.cat([start, end])), height, width)
    a, b, c = line_through(*ends.unflatten(0, (2, -1)))
    slope = torch.where(step.abs() == width, b, a) * step.sign()
    reach = (-(a * column + b * row + c) / slope).clamp(0, 1)
    return _Blend.apply(image.reshape(-1, channels), (reach - 0.5).to(image.dtype), inner, outer).view(image.shape)


class _Blend(torch.autograd.Function):
    """Autograd would fill and add whole pictures for the few pixels that change; this copies one each way."""

    @staticmethod
    def forward(ctx: Any, pixels: Tensor, overhang: Tensor, inner: Tensor, outer: Tensor) -> Tensor:
        cut = torch.where(overhang > 0, outer, inner)
        contrast = pixels.index_select(0, inner) - pixels.index_select(0, outer)
        ctx.save_for_backward(overhang, inner, outer, cut, contrast)
        return pixels.index_add(0, cut, overhang[:, None] * contrast)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, blended_grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        overhang, inner, outer, cut, contrast = ctx.saved_tensors
        cut_grad = blended_grad.index_select(0, cut)
        contrast_grad = overhang[:, None] * cut_grad
        pixels_grad = blended_grad.index_add(0, inner, contrast_grad).index_add_(0, outer, -contrast_grad)
        return pixels_grad, (cut_grad * contrast).sum(1), None, None
