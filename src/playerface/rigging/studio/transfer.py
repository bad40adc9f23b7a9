"""Shapes of the default character, carried over to another head."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from playerface.rig import Rig
from playerface.rig.mesh import Piece
from playerface.rigging.head import Floats, Ints, smoothstep
from playerface.rigging.studio.pieces import edge_graph, loose_parts
from playerface_data.landmarks import COUNT

# Depths on the outline are unsure, and shut lips give two landmarks in one place.
_GUIDES = np.r_[6:11, 17:60, 62]
# Landmarks above and below each opening: the mouth, and the two eyes.
_OPENINGS = (([50, 51, 52], [56, 57, 58]), ([37, 38], [40, 41]), ([43, 44], [46, 47]))
_EXPRESSIVE = (Piece.SKIN, Piece.LASHES, Piece.TEETH, Piece.TONGUE)
_APART, _NEIGHBOURS = 0.006, 4


def rest_landmarks(rig: Rig) -> Floats:
    """[68, 3]"""
    return rig.anchors.points(rig.mesh.rest[rig.anchors.vertices])[:COUNT].numpy().astype(float)


def transferred(
    donor: Rig,
    offsets: Floats,
    vertices: Floats,
    triangles: Ints,
    pieces: Ints,
    landmarks: Floats,
    moving: Sequence[Piece] = _EXPRESSIVE,
) -> Floats:
    """[K, V, 3] from the donor's [K, D, 3]: its face is warped onto this one's [68, 3] landmarks."""
    rest, donor_pieces, own = donor.mesh.rest.numpy(), donor.mesh.pieces.numpy(), rest_landmarks(donor)
    shift = RBFInterpolator(own[_GUIDES], (landmarks - own)[_GUIDES], kernel="linear", degree=0)
    warped = rest + shift(rest)
    offsets = np.stack([rest + one + shift(rest + one) - warped for one in offsets])
    givers = _places(warped, donor.mesh.triangles.numpy(), donor_pieces, own + shift(own))
    takers = _places(vertices, triangles, pieces, landmarks)
    result = np.zeros((len(offsets), *vertices.shape))
    for piece in moving:
        giving = np.flatnonzero(donor_pieces == (Piece.SKIN if piece in (Piece.LASHES, Piece.HAIR) else piece))
        taking = pieces == piece
        distances, nearest = KDTree(givers[giving]).query(takers[taking], _NEIGHBOURS)
        weights = 1 / (distances + 0.0005) ** 2
        weights *= smoothstep(0.05, 0.025, distances[:, :1]) / weights.sum(1, keepdims=True)
        result[:, taking] = np.einsum("vn,kvnx->kvx", weights, offsets[:, giving[nearest]])
    return result * smoothstep(-0.19, -0.14, vertices[:, 1:2])  # the body beyond the bust stays


def _places(vertices: Floats, triangles: Ints, pieces: Ints, landmarks: Floats) -> Floats:
    """[V, 4]. Lips, lids and rows of teeth touch but move apart, so a fourth axis tells upper from lower."""
    skin = np.intersect1d(np.flatnonzero(pieces == Piece.SKIN), triangles)
    seeds, graph = skin[KDTree(vertices[skin]).query(landmarks)[1]], edge_graph(vertices, triangles)
    side = np.zeros(len(vertices))
    for opening in _OPENINGS:
        above, below = (dijkstra(graph, False, seeds[one], min_only=True).clip(0, 1) for one in opening)
        side += np.tanh((below - above) / 0.01) * smoothstep(0.025, 0.015, np.minimum(above, below))
    rows, is_teeth = loose_parts(len(vertices), triangles), pieces == Piece.TEETH
    if is_teeth.any():
        heights = (np.bincount(rows, vertices[:, 1]) / np.bincount(rows))[rows[is_teeth]]
        side[is_teeth] = np.where(heights >= (heights.min() + heights.max()) / 2, 3, -3)
    return np.c_[vertices, _APART * side]
