"""Smooth normals of a deforming mesh."""

import torch
from torch import Tensor

from playerface_render.tensors import full_precision, require_one_device, require_shape
from playerface_render.topology import Topology


def vertex_normals(vertices: Tensor, topology: Topology) -> Tensor:
    """[B, V, 3] unit normals, weighted by area; zero at a vertex with no area around it."""
    require_shape("vertices", vertices, "B", "V", 3)
    require_one_device(vertices=vertices, topology=topology.triangles)
    topology.require_vertices("vertices", vertices)
    # With the batch innermost, each gather and scatter moves a whole row.
    points = full_precision(vertices).permute(1, 2, 0).contiguous()
    corners = topology.triangles.long().unbind(1)
    first, second, third = (points.index_select(0, corner) for corner in corners)
    areas = torch.linalg.cross(second - first, third - first, dim=1)
    sums = torch.zeros_like(points)
    for corner in corners:
        sums = sums.index_add(0, corner, areas)
    squared_length = sums.square().sum(1, keepdim=True)
    return (sums * torch.where(squared_length > 1e-24, squared_length, torch.inf).rsqrt()).permute(2, 0, 1).contiguous()
