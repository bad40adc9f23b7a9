"""A head mesh as the rigging takes it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Head:
    """Metres, upright and symmetric about x = 0, looking along +z with its lips closed and its eyes open."""

    vertices: Floats  # [V, 3]
    triangles: Ints  # [T, 3]
    pieces: Ints  # [V], each a playerface.rig.mesh.Piece
    expressions: Floats  # [22, V, 3] offsets, in the order of EXPRESSIONS
    variations: Floats  # [K, V, 3] offsets by which people differ, each one standard deviation; K may be 0


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def smoothstep(start: float | Floats, end: float | Floats, x: Floats) -> Floats:
    """0 at `start` and 1 at `end`, whichever is the greater."""
    t = np.clip((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)
