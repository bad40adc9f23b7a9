"""The mesh laid flat, as its texture is."""

import torch
from torch import Tensor

from playerface_render import Rasteriser, Topology


def at_texels(uv: Tensor, uv_triangles: Tensor, triangles: Tensor, values: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """`values` [V, C] of the vertices at each texel, [side, side, C], and its triangle, which is -1 in the gaps."""
    clip = torch.cat([(2 * uv - 1) * uv.new_tensor([1, -1]), 0 * uv[:, :1], 1 + 0 * uv[:, :1]], -1)
    rasteriser = Rasteriser()
    fragments = rasteriser.rasterise(clip[None], Topology(uv_triangles), side)
    return rasteriser.interpolate(values[None], fragments, triangles)[0], fragments.triangle_ids[0]
