"""Which vertices are eyes, teeth, lashes and hair: by their mesh's or material's name, or else by their place."""

import re

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from playerface.rig.mesh import Piece
from playerface.rigging.head import Floats, Ints
from playerface.rigging.studio.model import Model
from playerface_data.landmarks import five_points

_NAMES = (
    (Piece.LASHES, r"lash"),
    (Piece.SKIN, r"brow|lid|eyeline|shadow|occlusion|tear|gland|glass|wear|beard|stache"),
    (Piece.EYE, r"eye|iris|cornea|sclera|pupil"),
    (Piece.TEETH, r"teeth|tooth|gums"),
    (Piece.TONGUE, r"tongue"),
    (Piece.HAIR, r"hair|wig|ponytail|bangs"),
)
UNNAMED = 255


def named_pieces(model: Model, chosen: dict[str, Piece]) -> Ints:
    """[V], UNNAMED where no name tells. `chosen` goes by the names of nodes and materials, and comes first."""
    pieces = []
    for one in model.primitives:
        material = str(model.document.json["materials"][one.material].get("name")) if one.material >= 0 else ""
        names = model.name(one.node), material
        given = (chosen[name] for name in names[::-1] if name in chosen)
        guessed = (piece for name in names for piece, pattern in _NAMES if re.search(pattern, name, re.IGNORECASE))
        pieces.append(next(given, next(guessed, UNNAMED)))
    return np.repeat(pieces, [one.count for one in model.primitives]).astype(np.uint8)


def placed_pieces(vertices: Floats, triangles: Ints, pieces: Ints, landmarks: Floats) -> Ints:
    """Settles the unnamed: a loose round part behind an eye is an eyeball, and one inside the mouth is teeth."""
    pieces, shells = pieces.copy(), loose_parts(len(vertices), triangles)
    five = five_points(landmarks.astype(np.float32))
    mouth = landmarks[[62, 66]].mean(0)
    for shell in np.unique(shells[pieces == UNNAMED]):
        own = (shells == shell) & (pieces == UNNAMED)
        low, high = vertices[own].min(0), vertices[own].max(0)
        size, from_eye = high - low, np.linalg.norm((low + high) / 2 - five[:2] + (0, 0, 0.008), axis=1).min()
        if from_eye < 0.011 and 0.75 * size[0] < size[1] < 1.3 * size[0] < 0.06:
            pieces[own] = Piece.EYE
        elif (mouth - low < (0.04, 0.035, 0.11)).all() and (high - mouth < (0.04, 0.035, 0)).all():
            pieces[own] = Piece.TEETH
    return np.where(pieces == UNNAMED, Piece.SKIN, pieces).astype(np.uint8)


def edge_graph(vertices: Floats, triangles: Ints) -> coo_array:
    """The lengths of the edges."""
    starts, ends = np.unique(np.c_[triangles.ravel(), np.roll(triangles, 1, 1).ravel()], axis=0).T
    lengths = np.linalg.norm(vertices[starts] - vertices[ends], axis=1) + 1e-9
    return coo_array((lengths, (starts, ends)), (len(vertices),) * 2)


def loose_parts(count: int, triangles: Ints) -> Ints:
    """[count]: the connected part of each vertex."""
    return np.asarray(connected_components(edge_graph(np.zeros((count, 1)), triangles), directed=False)[1])
