"""A mesh's triangles and which of them touch."""

import torch
from torch import Tensor, nn

from playerface_render.errors import RenderError
from playerface_render.tensors import require_shape


class Topology(nn.Module):
    """Triangles [T, 3], anticlockwise from outside. Positions must not be split at UV seams.

    Edge e of a triangle faces its corner e, and runs from corner e + 1 to corner e + 2. `twins[t, e]` is
    3 * t' + e' for the same edge in the neighbouring triangle, or -1 where there is not exactly one neighbour.
    The surface folds back at that edge when `facing[t] * facing[t'] * windings[t, e]` is not 1, where a facing is
    1 or -1: `windings` is 1 if the two are wound alike, -1 if not, and 0 without a neighbour.
    """

    triangles: Tensor
    twins: Tensor
    windings: Tensor

    def __init__(self, triangles: Tensor) -> None:
        super().__init__()
        require_shape("triangles", triangles, "T", 3)
        if triangles.is_floating_point() or len(triangles) == 0 or triangles.min() < 0:
            raise RenderError("A mesh needs at least one triangle, given as integer indices that are not negative.")
        self.vertex_count = int(triangles.max()) + 1
        self.register_buffer("triangles", triangles.to(torch.int32).contiguous(), persistent=False)
        twins, windings = _pair_edges(triangles.long(), self.vertex_count)
        self.register_buffer("twins", twins, persistent=False)
        self.register_buffer("windings", windings, persistent=False)

    def require_vertices(self, name: str, vertices: Tensor) -> None:
        if vertices.shape[1] < self.vertex_count:
            raise RenderError(f"The triangles use {self.vertex_count} vertices, but {name} has {vertices.shape[1]}.")


def _pair_edges(triangles: Tensor, vertex_count: int) -> tuple[Tensor, Tensor]:
    start, end = triangles.roll(-1, 1).flatten(), triangles.roll(-2, 1).flatten()
    keys, order = (torch.minimum(start, end) * vertex_count + torch.maximum(start, end)).sort(stable=True)
    _, counts = keys.unique_consecutive(return_counts=True)
    first = (counts.cumsum(0) - counts)[counts == 2]
    twins = torch.full_like(keys, -1)
    twins[order[first]] = order[first + 1]
    twins[order[first + 1]] = order[first]
    # Neighbours wound alike run along their shared edge in opposite directions.
    windings = torch.where(start == start[twins], -1, 1) * (twins >= 0)
    return twins.view(-1, 3).to(torch.int32), windings.view(-1, 3).to(torch.int8)
