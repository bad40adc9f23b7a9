"""Four skinning weights for each vertex (Eq. 12).

Weights depend on where a vertex is and not on what it is joined to. So lips that touch stay shut, lashes stay on
their lids, and a mesh that is split at its seams does not tear.
"""

import numpy as np

from playerface.rig.mesh import Piece
from playerface.rigging.head import Floats, Head, Ints
from playerface.rigging.joints import ROOT, Joint, find_joint

_INFLUENCES = 4


def skin_weights(head: Head, joints: list[Joint], millimetre: float) -> tuple[Ints, Floats]:
    """[V, 4] joints and their weights."""
    weights = _shares(head.vertices, joints, millimetre)
    is_eye, on_right = head.pieces == Piece.EYE, head.vertices[:, 0] < 0
    for rigid, joint in (
        (is_eye & on_right, find_joint(joints, "eye", on_right=True)),
        (is_eye & ~on_right, find_joint(joints, "eye")),
        (np.isin(head.pieces, (Piece.TEETH, Piece.TONGUE)), find_joint(joints, "mouth")),
    ):
        weights[rigid] = np.arange(weights.shape[1]) == joint

    order = np.argsort(-weights, axis=1, kind="stable")[:, : _INFLUENCES + 1]
    ranked = np.take_along_axis(weights, order, 1)
    # Less the fifth largest, a weight reaches zero just as its joint drops out, and leaves no step.
    kept = ranked[:, :-1] - ranked[:, -1:] + [1e-12, 0, 0, 0]
    return order[:, :-1], kept / kept.sum(1, keepdims=True)


def _shares(vertices: Floats, joints: list[Joint], millimetre: float) -> Floats:
    """[V, 1 + joints]. Each joint's share is divided among itself and its children, as their claims stand."""
    claims = np.ones((len(vertices), 1 + len(joints)))
    for index, joint in enumerate(joints, 1):
        distance = (vertices - joint.pivot) / np.multiply(joint.bone.radii, millimetre)
        claims[:, index] = joint.bone.claim * np.exp(-np.square(distance).sum(1))
    parents = np.array([-1] + [joint.parent for joint in joints])
    shares = np.zeros_like(claims)
    shares[:, ROOT] = 1
    for parent in np.unique(parents[1:]):
        children = claims[:, parents == parent]
        shares[:, parent] /= 1 + children.sum(1)
        shares[:, parents == parent] = children * shares[:, parent, None]
    return shares
