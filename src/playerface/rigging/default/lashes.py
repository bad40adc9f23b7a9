"""Eyelashes, each a thin strip that follows MakeHuman's lash cards."""

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.patch import Patch, Region, join
from playerface.rigging.head import Floats, Ints
from playerface_data.parts import Part

_STRIP = np.array([(0, 1, 3), (0, 3, 2), (2, 3, 4)])


def lash_card(human: MakeHuman, shapes: Floats, side: str, upper: bool) -> Floats:
    """[shapes, along the lid from the nose, root to tip, 3]"""
    quads = human.groups[f"helper-{side}-eyelashes-{2 if upper else 1}"].quads
    used, quads = np.unique(quads, return_inverse=True)
    return shapes[:, used[_as_grid(quads, shapes[0, used])]]


def lashes(human: MakeHuman, shapes: Floats) -> Patch:
    return join([_row(lash_card(human, shapes, side, upper), upper) for side in "lr" for upper in (True, False)])


def paint_lashes(canvas: Canvas) -> None:
    canvas.label(slice(None), Part.SKIN)
    canvas.cover(1.0, None, (0.09, 0.07, 0.06), 0.0)


def _as_grid(quads: Ints, positions: Floats) -> Ints:
    """A grid's steps from the two ends of its root edge give each vertex's row and column."""
    edges = coo_array((np.ones(quads.size), (quads.ravel(), np.roll(quads, 1, 1).ravel())), (len(positions),) * 2)
    corners = np.flatnonzero(np.bincount(quads.ravel()) == 1)
    inner_then_outer = corners[np.argsort(np.abs(positions[corners, 0]))].reshape(2, 2)
    roots = [pair[positions[pair, 2].argmin()] for pair in inner_then_outer]
    from_inner, from_outer = shortest_path(edges, directed=False, unweighted=True, indices=roots).astype(int)
    outwards = (from_inner + from_outer - from_inner[roots[1]]) // 2
    grid = np.empty((from_inner[roots[1]] + 1, outwards.max() + 1), int)
    grid[from_inner - outwards, outwards] = np.arange(len(positions))
    return grid


def _row(card: Floats, upper: bool) -> Patch:
    random = np.random.default_rng(30)
    count, reach, width, curl = (64, 0.95, 0.0055, 2.0) if upper else (30, 0.5, 0.0035, -0.3)
    root = np.linspace(0.08, 0.98, count)[:, None] + random.normal(0, 0.004, (count, 1))
    length = reach * random.uniform(0.65, 1, (count, 1)) * (0.55 + 0.45 * np.sin(2.2 * root))
    lean = random.normal(0.012, 0.012, (count, 1))
    out = np.array([0, 0, 0.6, 0.6, 1])
    along = root + lean * out**2 + width * np.array([-1, 1, -0.7, 0.7, 0])
    places = np.stack([along * (card.shape[1] - 1), out * length * (card.shape[2] - 1)]).reshape(2, -1)
    shapes = np.array(
        [
            [map_coordinates(one, places, order=1, mode="nearest") for one in shape]
            for shape in card.transpose(0, 3, 1, 2)
        ]
    )
    shapes[0, 1] += curl * np.square(out * length).ravel()
    triangles = (_STRIP + 5 * np.arange(count)[:, None, None]).reshape(-1, 3)
    uv = np.broadcast_to([(0.0, 0.0), (1.0, 0.0), (0.5, 1.0)], (len(triangles), 3, 2))
    return Patch(shapes.transpose(0, 2, 1), triangles, uv, np.full(len(triangles), Region.LASHES))
