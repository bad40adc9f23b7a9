"""Smooth normals of a deforming mesh."""

import torch
import torch.nn.functional as F
from torch import Tensor

from playerface_render.tensors import full_precision, require_one_device, require_shape
from playerface_render.topology import Topology


def vertex_normals(vertices: Tensor, topology: Topology) -> Tensor:
    """[B, V, 3] unit normals, weighted by area; zero at a vertex with no area around it."""
    require_shape("vertices", vertices, "B", "V", 3)
    require_one_device(vertices=vertices, topology=topology.triangles)
    topology.require_vertices("vertices", vertices)
    vertices = full_precision(vertices)
    if vertices.device.type == "cpu" and vertices.dtype == torch.float32:
        from playerface_render.raster.cpu.areas import AreaVectors  # Importing numba is slow.

        sums = AreaVectors.apply(vertices, topology.triangles)
    else:
        sums = area_vectors(vertices, topology.triangles)
    return unit_vectors(sums, dim=1).mT.contiguous()


def area_vectors(vertices: Tensor, triangles: Tensor) -> Tensor:
    """[B, 3, V]: the sum, over the triangles at each vertex, of the normal times twice the area."""
    corners = triangles.long().unbind(1)
    first, second, third = (vertices.index_select(1, corner) for corner in corners)
    areas = torch.linalg.cross(second - first, third - first)
    sums = torch.zeros_like(vertices)
    for corner in corners:
        sums = sums.index_add(1, corner, areas)
    return sums.mT


def unit_vectors(vectors: Tensor, dim: int) -> Tensor:
    """Unlike F.normalize, gives a zero vector no gradient, rather than one of 1e12."""
    squared_length = (vectors * vectors).sum(dim, keepdim=True)
    return vectors * F.threshold(squared_length, 1e-24, torch.inf).rsqrt()
