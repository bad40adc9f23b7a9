"""Pieces of mesh while the head is being put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import torch

from playerface.rigging.head import Floats, Ints, unit
from playerface_render import Topology, vertex_normals


class Region(IntEnum):
    """Each has a place of its own in the texture."""

    HEAD = 0
    TORSO = 1
    MOUTH_LINING = 2
    SOCKETS = 3
    RIGHT_EYE = 4
    LEFT_EYE = 5
    LASHES = 6
    UPPER_TEETH = 7
    LOWER_TEETH = 8
    TONGUE = 9


@dataclass(frozen=True)
class Patch:
    shapes: Floats  # [1 + offsets, V, 3]: the rest positions, then each expression's and variation's offsets
    triangles: Ints  # [T, 3]
    uv: Floats  # [T, 3, 2], in any units; the atlas fits each region into its place
    regions: Ints  # [T]

    @property
    def rest(self) -> Floats:
        return self.shapes[0]

    def normals(self, positions: Floats | None = None) -> Floats:
        points = torch.from_numpy(self.rest if positions is None else positions)[None]
        return vertex_normals(points, Topology(torch.from_numpy(self.triangles)))[0].numpy()

    def blurred(self, values: Floats) -> Floats:
        """[V, ...] values, each averaged over the triangles around its vertex."""
        sums = np.zeros_like(values)
        np.add.at(sums, self.triangles, values[self.triangles].mean(1, keepdims=True))
        return (sums.T / np.bincount(self.triangles.ravel())).T


def join(patches: Sequence[Patch]) -> Patch:
    starts = np.cumsum([0] + [len(patch.rest) for patch in patches[:-1]])
    return Patch(
        np.concatenate([patch.shapes for patch in patches], 1),
        np.concatenate([patch.triangles + start for patch, start in zip(patches, starts, strict=True)]),
        np.concatenate([patch.uv for patch in patches]),
        np.concatenate([patch.regions for patch in patches]),
    )


def from_quads(shapes: Floats, quads: Ints, uv: Floats, regions: Ints | Region) -> Patch:
    """Keeps only the vertices in use. Cutting along the shorter diagonal treats left and right alike."""
    used, quads = np.unique(quads, return_inverse=True)
    corners = shapes[0, used][quads]
    first, second = (np.linalg.norm(corners[:, start] - corners[:, start + 2], axis=-1) for start in (0, 1))
    order = np.where((first <= second)[:, None], [0, 1, 2, 0, 2, 3], [1, 2, 3, 1, 3, 0])
    rows = np.arange(len(quads))[:, None]
    return Patch(
        shapes[:, used],
        quads[rows, order].reshape(-1, 3),
        uv[rows, order].reshape(-1, 3, 2),
        np.broadcast_to(regions, len(quads)).repeat(2),
    )


def grid_quads(rows: int, columns: int) -> Ints:
    """Anticlockwise when rows go up and columns go right."""
    index = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)


def carried_by(points: Floats, guide: Floats) -> Floats:
    """Shapes for `points` [N, 3] that follow the shapes of `guide` as closely as an affine map can."""
    fit = np.linalg.pinv(np.c_[guide[0], np.ones(guide.shape[1])])
    return np.c_[points, np.ones(len(points))] @ fit @ guide


def split_edges(patch: Patch, longest: Floats) -> Patch:
    """Halves each edge that is longer than `longest` [V] at both ends, bulging it as the normals suggest."""
    ends = np.stack([patch.triangles, np.roll(patch.triangles, -1, 1)], -1)
    edges, edge_of = np.unique(np.sort(ends).reshape(-1, 2), axis=0, return_inverse=True)
    along = patch.rest[edges[:, 1]] - patch.rest[edges[:, 0]]
    split = np.linalg.norm(along, axis=-1) > longest[edges].max(1)
    middles = patch.shapes[:, edges[split]].mean(2)
    start, end = unit(patch.normals())[edges[split]].transpose(1, 0, 2)
    middles[0] += (end * np.vecdot(along[split], end)[:, None] - start * np.vecdot(along[split], start)[:, None]) / 8
    shapes = np.concatenate([patch.shapes, middles], 1)

    # Corners 0 to 2 of each triangle, then the middles of the edges that leave them.
    middle_of = np.where(split, len(patch.rest) + np.cumsum(split) - 1, -1)[edge_of.reshape(-1, 3)]
    six = np.c_[patch.triangles, middle_of]
    six_uv = np.concatenate([patch.uv, (patch.uv + np.roll(patch.uv, -1, 1)) / 2], 1)
    pieces = [(row, piece) for row, points in enumerate(six) for piece in _cut(points, shapes[0])]
    rows, corners = np.array([row for row, _ in pieces])[:, None], np.array([piece for _, piece in pieces])
    return Patch(shapes, six[rows, corners], six_uv[rows, corners], patch.regions[rows[:, 0]])


def _cut(six: Ints, positions: Floats) -> list[tuple[int, int, int]]:
    split = six[3:] >= 0
    if split.all():
        return [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]
    if not split.any():
        return [(0, 1, 2)]
    # The edge from a to b is the odd one out.
    a = int(np.argmax(split) if split.sum() == 1 else np.argmin(split))
    b, c = (a + 1) % 3, (a + 2) % 3
    if split.sum() == 1:
        return [(a, a + 3, c), (a + 3, b, c)]
    at = positions[six]
    if np.linalg.norm(at[a] - at[b + 3]) < np.linalg.norm(at[b] - at[c + 3]):
        return [(c, c + 3, b + 3), (a, b, b + 3), (a, b + 3, c + 3)]
    return [(c, c + 3, b + 3), (a, b, c + 3), (b, b + 3, c + 3)]
