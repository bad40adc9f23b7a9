"""Four skinning weights for each vertex (Eq. 12).

Weights depend on where a vertex is and not on what it is joined to. So lips that touch stay shut, lashes stay on
their lids, and a mesh that is split at its seams does not tear.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.spatial import KDTree

from playerface.rig.mesh import Piece
from playerface.rigging.head import Bools, Floats, Head, Ints
from playerface.rigging.joints import ROOT, Joint, find_joint

INFLUENCES = 4
_NEIGHBOURS, _FIDELITY, _ITERATIONS = 14, 0.003, 120


def skin_weights(head: Head, joints: list[Joint], millimetre: float) -> tuple[Ints, Floats]:
    """[V, 4] joints and their weights."""
    indices, weights = _keep_four(_shares(head.vertices, joints, millimetre), head.vertices)
    is_eye, on_right = head.pieces == Piece.EYE, head.vertices[:, 0] < 0
    for rigid, joint in (
        (is_eye & on_right, find_joint(joints, "eye", on_right=True)),
        (is_eye & ~on_right, find_joint(joints, "eye")),
        (np.isin(head.pieces, (Piece.TEETH, Piece.TONGUE)), find_joint(joints, "mouth")),
    ):
        indices[rigid], weights[rigid] = joint, np.eye(INFLUENCES)[0]
    return indices, weights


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


def _keep_four(shares: Floats, vertices: Floats) -> tuple[Ints, Floats]:
    """Dropping the smaller shares would leave dimples, so the four that stay are chosen to make the error smooth."""
    order = np.argsort(-shares, axis=1, kind="stable")[:, : INFLUENCES + 1]
    indices, ranked = order[:, :-1], np.take_along_axis(shares, order, 1)
    # On the midline, a pair that ties for fourth place drops out together.
    allowed = ranked[:, :-1] > ranked[:, -1:] * 1.001
    allowed[:, 0] = True
    rough = eye_array(len(vertices)) - _neighbour_mean(vertices)
    energy = (rough.T @ rough + _FIDELITY * eye_array(len(vertices))).tocsr()
    rows, step = np.arange(len(vertices))[:, None], 1 / abs(energy).sum(1).max()
    pull, coupling = (energy @ shares)[rows, indices], _between_kept(energy, indices)

    # Projected gradient descent with Nesterov's momentum.
    weights = ahead = _onto_simplex(ranked[:, :-1], allowed)
    for iteration in range(_ITERATIONS):
        better = _onto_simplex(ahead - step * ((coupling @ ahead.ravel()).reshape(pull.shape) - pull), allowed)
        weights, ahead = better, better + iteration / (iteration + 3) * (better - weights)
    return indices, weights


def _between_kept(energy: csr_array, indices: Ints) -> csr_array:
    """[4V, 4V]: the energy between the weights that two vertices have for the same joint."""
    rows = np.repeat(np.arange(len(indices)), np.diff(energy.indptr))
    small = indices.astype(np.uint8)
    entry, own, other = np.nonzero(small[rows, :, None] == small[energy.indices, None])
    rows = INFLUENCES * rows[entry] + own
    order, starts = np.argsort(rows, kind="stable"), np.r_[0, np.bincount(rows, minlength=indices.size).cumsum()]
    columns = INFLUENCES * energy.indices[entry] + other
    return csr_array((energy.data[entry][order], columns[order], starts), (indices.size,) * 2)


def _neighbour_mean(vertices: Floats) -> csr_array:
    distances, neighbours = KDTree(vertices).query(vertices, _NEIGHBOURS)
    closeness = 1 - np.square(distances / (distances[:, -1:] + 1e-9))
    closeness /= closeness.sum(1, keepdims=True)
    starts = np.arange(len(vertices) + 1) * _NEIGHBOURS
    return csr_array((closeness.ravel(), neighbours.ravel(), starts), (len(vertices),) * 2)


def _onto_simplex(values: Floats, allowed: Bools) -> Floats:
    """The nearest rows that are not negative, sum to 1, and are zero where not allowed."""
    values = np.where(allowed, values, -1e6)
    excess = (np.sort(values)[:, ::-1].cumsum(1) - 1) / np.arange(1, values.shape[1] + 1)
    return np.maximum(values - excess.max(1, keepdims=True), 0)
