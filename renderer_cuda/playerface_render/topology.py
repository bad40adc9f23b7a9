"""A mesh's triangles and which of them touch."""

import torch
from torch import Tensor, nn

from playerface_render.errors import RenderError
from playerface_render.tensors import require_shape


class Topology(nn.Module):
    """Triangles [T, 3], anticlockwise from outside. Positions must not be split at UV seams.

    Edge e of a triangle faces its corner e, and runs from corner e + 1 to corner e + 2. `twins[t, e]` is
    3 * t' + e' for the same edge in the neighbouring triangle, or -1 where there is not exactly one neighbour.
    """

    triangles: Tensor
    twins: Tensor

    def __init__(self, triangles: Tensor) -> None:
        super().__init__()
        require_shape("triangles", triangles, "T", 3)
        if triangles.is_floating_point() or len(triangles) == 0 or triangles.min() < 0:
            raise RenderError("A mesh needs at least one triangle, given as integer indices that are not negative.")
        self.vertex_count = int(triangles.max()) + 1
        self.register_buffer("triangles", triangles.to(torch.int32).contiguous(), persistent=False)
        self.register_buffer("twins", _twin_edges(triangles.long(), self.vertex_count), persistent=False)

    def require_vertices(self, name: str, vertices: Tensor) -> None:
        if vertices.shape[1] < self.vertex_count:
            raise RenderError(f"The triangles use {self.vertex_count} vertices, but {name} has {vertices.shape[1]}.")


def _twin_edges(triangles: Tensor, vertex_count: int) -> Tensor:
    start, end = triangles.roll(-1, 1).flatten(), triangles.roll(-2, 1).flatten()
    keys, order = (torch.minimum(start, end) * vertex_count + torch.maximum(start, end)).sort(stable=True)
    _, counts = keys.unique_consecutive(return_counts=True)
    first = (counts.cumsum(0) - counts)[counts == 2]
    twins = torch.full_like(keys, -1)
    twins[order[first]] = order[first + 1]
    twins[order[first + 1]] = order[first]
    return twins.view(-1, 3).to(torch.int32)
