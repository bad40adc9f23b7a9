"""Finding where silhouettes pass between pixels, with the kernel in csrc/silhouettes.cuh."""

import torch
from torch import Tensor

from playerface_render.cuda import extension
from playerface_render.raster.blend import Crossings
from playerface_render.raster.limits import LONGEST_WALK
from playerface_render.topology import Topology


def find_crossings(points: Tensor, topology: Topology, ids: Tensor) -> Crossings:
    batch, height, width = ids.shape
    vertex_count = points.shape[1]
    edges = ids.new_empty(ids.numel(), 2)
    inputs = points, topology.triangles, topology.twins, topology.windings, ids
    extension.load_for(ids.device).launch(
        "find_silhouettes", inputs, [edges], [batch, vertex_count, height, width, LONGEST_WALK]
    )

    pixel, downwards = edges.nonzero().unbind(1)
    neighbour = pixel + 1 + downwards * (width - 1)
    signed = edges[pixel, downwards].long()
    edge, first_vertex = signed.abs() - 1, pixel // (height * width) * vertex_count
    start, end = (first_vertex + topology.triangles[edge // 3, (edge + shift) % 3] for shift in (1, 2))
    return Crossings(torch.where(signed > 0, pixel, neighbour), torch.where(signed > 0, neighbour, pixel), start, end)
