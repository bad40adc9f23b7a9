"""The head, neck and shoulders, cut from the model and welded."""

from typing import NamedTuple

import meshoptimizer
import numpy as np
from scipy.spatial import KDTree

from playerface.rig.mesh import Piece
from playerface.rigging.head import Floats, Ints
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.pieces import placed_pieces

_LOW, _HIGH = (-0.32, -0.2, -0.4), (0.32, 0.4, 0.4)
# Metres of error. These often have more triangles than the face, and only slow a fit down; the export keeps them all.
_SIMPLIFIED = {Piece.TEETH: 0.0005, Piece.TONGUE: 0.0005, Piece.HAIR: 0.0005}


class Bust(NamedTuple):
    origins: Ints  # [B]: one of the model's vertices for each of the bust's
    follows: Ints  # [V]: the bust's vertex that each of the model's moves with, or -1
    corners: Ints  # [T, 3] into the model's vertices, which are split where the UVs are
    pieces: Ints  # [V], of the model's vertices

    @property
    def triangles(self) -> Ints:
        return self.follows[self.corners]


def cut_bust(model: Model, pieces: Ints, landmarks: Floats) -> Bust:
    inside = np.asarray(((model.vertices > _LOW) & (model.vertices < _HIGH)).all(1))
    near = inside[model.triangles].any(1)
    welded = _weld(model, pieces)
    firsts = np.unique(welded[model.triangles[near]])
    pieces = pieces.copy()
    pieces[firsts] = placed_pieces(
        model.vertices[firsts], np.searchsorted(firsts, welded[model.triangles[near]]), pieces[firsts], landmarks
    )
    pieces = np.where(pieces[welded] > max(Piece), Piece.SKIN, pieces[welded]).astype(np.uint8)

    drawn = model.triangles[near & model.solid]
    corners = np.concatenate(
        [_simplified(model.vertices, drawn[pieces[drawn[:, 0]] == piece], _SIMPLIFIED.get(piece)) for piece in Piece]
    )
    corners = corners[(welded[corners] != np.roll(welded[corners], 1, 1)).all(1)]
    dropped = np.setdiff1d(welded[drawn], welded[corners])
    origins = np.setdiff1d(firsts, dropped)
    follows = np.full(len(welded), -1)
    follows[origins] = np.arange(len(origins))
    # A spare axis keeps the search within a vertex's own piece and mesh.
    places = np.c_[model.vertices, pieces, model.nodes]
    follows[dropped] = KDTree(places[origins]).query(places[dropped])[1]
    return Bust(origins, follows[welded], corners, pieces)


def _weld(model: Model, pieces: Ints) -> Ints:
    """The first vertex that is the same point as each. Shut lips touch, but a morph or a bone parts them."""
    random = np.random.default_rng(0)
    moved = model.offsets({name: random.uniform(0.5, 1) for name in model.morph_names})
    bones, weights = model.influences()
    pulled = (weights * random.uniform(size=len(model.pivots))[bones]).sum(1) * 1e-3
    keys = np.c_[np.rint(np.c_[model.vertices, moved / 10, pulled] / 2e-6), pieces].astype(np.int64)
    _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return firsts[groups.ravel()]


def _simplified(vertices: Floats, triangles: Ints, error: float | None) -> Ints:
    if error is None or not len(triangles):
        return triangles
    used, indices = np.unique(triangles.ravel(), return_inverse=True)
    kept, points = np.zeros(len(indices), np.uint32), vertices[used].astype(np.float32)
    share = error / max(float(np.ptp(points, axis=0).max()), error)
    count = meshoptimizer.simplify(kept, indices.astype(np.uint32), points, target_index_count=0, target_error=share)
    return used[kept[:count]].reshape(-1, 3)
