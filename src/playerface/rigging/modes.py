"""The slider settings that come closest to a head's variations."""

import torch
from torch import Tensor

from playerface.rig.mesh import Piece
from playerface.rig.rig import Rig
from playerface.rigging.head import Floats

_STEP = 0.05
# A slider at its end costs as much as this root-mean-square miss, in distances between the eyes.
_STIFFNESS = 0.007
_FACE_RADIUS = 2.0


def identity_modes(rig: Rig, variations: Floats) -> Tensor:
    """[K, sliders] from [K, V, 3] offsets, by ridge regression through the rig's linearisation."""
    if not len(variations):
        return torch.zeros(0, len(rig.slider_names))
    near = (rig.mesh.rest - rig.face_centre).norm(dim=-1) < _FACE_RADIUS * rig.eye_distance
    face = torch.nonzero(near & (rig.mesh.pieces == Piece.SKIN))[:, 0]
    count = len(rig.slider_names)
    neutral = rig.neutral(count)
    up, down = (
        rig.vertices(neutral._replace(identity=neutral.identity + step * torch.eye(count)), subset=face).double()
        for step in (_STEP, -_STEP)
    )
    rest = rig.mesh.rest[face].double()
    jacobian = _shape_only(up - down, rest) / (2 * _STEP)
    ridge = len(face) * (2 * _STIFFNESS * rig.eye_distance) ** 2 * torch.eye(count)
    wanted = _shape_only(torch.from_numpy(variations).double()[:, face], rest)
    return torch.linalg.solve(jacobian @ jacobian.T + ridge, jacobian @ wanted.T).T.half().float().contiguous()


def _shape_only(offsets: Tensor, rest: Tensor) -> Tensor:
    """[K, N, 3] to [K, 3N], less any shift or change of size: those belong to the pose."""
    centred = (offsets - offsets.mean(1, keepdim=True)).flatten(1)
    growth = torch.nn.functional.normalize((rest - rest.mean(0)).flatten(), dim=0)
    return centred - (centred @ growth)[:, None] * growth
