"""Fixing landmarks, given as seen from the front, to the mesh."""

import numpy as np
import torch
from scipy.ndimage import binary_dilation
from scipy.spatial import KDTree

from playerface.errors import PlayerfaceError
from playerface.rig.anchors import Anchors
from playerface.rig.mesh import Piece
from playerface.rigging.expressions import JAW_OPEN
from playerface.rigging.head import Bools, Floats, Head, Ints, unit
from playerface.rigging.shadow_map import look_from_front
from playerface_data.landmarks import JAW, five_points
from playerface_render import Topology

_SIZE = 1200
_CHIN, _SIDES = 8, [0, 1, 2, 3, 4, 12, 13, 14, 15, 16]
_SIDES_BEHIND_EYES = np.array([1.06, 1.06, 1.06, 1.03, 0.85, 0.85, 1.03, 1.06, 1.06, 1.06])
_LIDS, _UPPER_INNER_LIP, _LOWER_INNER_LIP = [37, 38, 40, 41, 43, 44, 46, 47], [60, 61, 62, 63, 64], [65, 66, 67]
# Each jaw landmark's track, in distances between the eyes. The surface is steep at first, so the steps start small.
_TRACK = 0.42 * np.linspace(0, 1, 11) ** 1.8


def anchor_landmarks(head: Head, landmarks: Floats) -> Anchors:
    """`landmarks` is [68, 2]: x and y in metres."""
    right_eye, left_eye = five_points(landmarks.astype(np.float32))[:2]
    span = float(left_eye[0] - right_eye[0])
    if span <= 0:
        raise PlayerfaceError("the landmarks are mirrored: the character's left eye must be at +x")
    bald = head.triangles[head.pieces[head.triangles[:, 0]] != Piece.HAIR]
    topology = Topology(torch.from_numpy(bald))
    fragments = look_from_front(head.vertices, topology, np.array([0, landmarks[:, 1].mean()]), 3.4 * span, _SIZE)
    triangle, barycentrics = fragments.triangle_ids[0].numpy(), fragments.barycentrics[0].numpy()
    corners = bald[triangle]
    seen = np.einsum("hwc,hwcx->hwx", barycentrics, head.vertices[corners])
    piece = head.pieces[corners[..., 0]]
    is_skin = (triangle >= 0) & (piece == Piece.SKIN)

    def nearest(allowed: Bools, points: Floats) -> Ints:
        """Flat pixel indices. Where nothing fits, as on a head with painted eyes, any skin will do."""
        pixels = np.flatnonzero(allowed if allowed.any() else is_skin)
        return pixels[KDTree(seen.reshape(-1, 3)[pixels, :2], balanced_tree=False).query(points)[1]]

    pixels = nearest(is_skin, landmarks)
    pixels[_LIDS] = nearest(is_skin & binary_dilation((triangle >= 0) & (piece == Piece.EYE)), landmarks[_LIDS])

    # Shut lips are told apart by which one the jaw takes with it.
    drop = -(barycentrics * head.expressions[JAW_OPEN, corners, 1]).sum(-1)
    follows_jaw = drop > np.mean(drop.ravel()[pixels[[51, 57]]])
    upper, lower = is_skin & ~follows_jaw, is_skin & follows_jaw
    for inner_lip, own, other in ((_UPPER_INNER_LIP, upper, lower), (_LOWER_INNER_LIP, lower, upper)):
        pixels[inner_lip] = nearest(own & binary_dilation(other, iterations=3), landmarks[inner_lip])

    # The outline of the face, and not that of the ears or the neck behind it.
    eye_depth = seen.reshape(-1, 3)[pixels[_LIDS], 2].mean()
    deepest = np.interp(seen[..., 1], landmarks[[_CHIN, 12], 1], (0.4 * span, span))
    is_face = is_skin & (seen[..., 2] > eye_depth - deepest)
    pixels[JAW] = nearest(is_face, landmarks[JAW])
    outwards = unit(np.gradient(landmarks[JAW], axis=0))[:, ::-1] * (1, -1)
    tracks = seen.reshape(-1, 3)[pixels[JAW], None, :2] - span * _TRACK[:, None] * outwards[:, None]
    pixels = np.r_[pixels, nearest(is_face, tracks.reshape(-1, 2))]

    corners, barycentrics = corners.reshape(-1, 3)[pixels], barycentrics.reshape(-1, 3)[pixels]

    # On the side that turns towards the camera, dlib follows the jaw back to the ear, behind the front outline.
    beside_ears = np.c_[seen.reshape(-1, 3)[pixels[_SIDES], :2], eye_depth - span * _SIDES_BEHIND_EYES]
    corners[_SIDES], barycentrics[_SIDES] = _nearest_on_skin(head, beside_ears)

    used, used_corners = np.unique(corners, return_inverse=True)
    return Anchors(
        torch.from_numpy(used).long(),
        torch.from_numpy(used_corners).long(),
        torch.from_numpy(barycentrics),
        torch.from_numpy(outwards * (1, -1)).float(),
    )


def _nearest_on_skin(head: Head, points: Floats) -> tuple[Ints, Floats]:
    """Corners and barycentrics, to within a sixth of an edge."""
    triangles = head.triangles[head.pieces[head.triangles[:, 0]] == Piece.SKIN]
    grid = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6
    samples = (grid @ head.vertices[triangles]).reshape(-1, 3)
    triangle, within = np.divmod(KDTree(samples, balanced_tree=False).query(points)[1], len(grid))
    return triangles[triangle], grid[within]
