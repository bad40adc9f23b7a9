"""What keeps a neutral character handsome while an identity loss, which rewards any distortion, pulls at it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from playerface.rig import FaceParams, Rig
from playerface.rig.mesh import Piece
from playerface_data.landmarks import COUNT, MOUTH_CORNERS
from playerface_render import Topology, vertex_normals

_FACE_RADIUS = 1.6  # in distances between the eyes
_OUTLINE_RADII, _OUTLINE_STRIDE = (1.1, 2.6), 9
_EVERY = 3  # of the face's edges, this sample is watched
# Beside the rig's own head, in millimetres.
_MOST_SQUINT, _MOST_STARE, _MOST_LIP_GAP, _MOST_CORNER_LIFT, _MOST_CORNER_DROP = 2.2, 1.6, 0.3, 0.8, 1.2


class Features(NamedTuple):
    """Of the neutral character, in millimetres."""

    mouth_width: Tensor
    lip_gap: Tensor
    corner_lift: Tensor
    eye_opening: Tensor


def neutral(params: FaceParams) -> FaceParams:
    return params._replace(expression=torch.zeros_like(params.expression), pose=torch.zeros_like(params.pose))


def measure_features(rig: Rig, params: FaceParams) -> Features:
    vertices = rig.vertices(neutral(params), subset=rig.anchors.vertices)
    x, y, _ = (1000 * rig.anchors.points(vertices)[:, :COUNT]).unbind(-1)
    right, left = MOUTH_CORNERS
    return Features(
        mouth_width=x[:, left] - x[:, right],
        lip_gap=(y[:, 61:64] - y[:, 65:68]).mean(1),
        corner_lift=y[:, [right, left]].mean(1) - y[:, [62, 66]].mean(1),
        eye_opening=(y[:, [37, 38, 43, 44]] - y[:, [40, 41, 46, 47]]).mean(1),
    )


class Plausibility(nn.Module):
    face: Tensor
    outline_vertices: Tensor
    rest_outline: Tensor
    edges: Tensor
    rest_bends: Tensor
    rest_features: Tensor

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig, mesh = rig, rig.mesh
        offsets = (mesh.rest - rig.face_centre) / rig.eye_distance
        near = offsets.norm(dim=-1) < _FACE_RADIUS
        outline = (offsets[:, :2].norm(dim=-1) > _OUTLINE_RADII[0]) & (offsets.norm(dim=-1) < _OUTLINE_RADII[1])
        outline = (outline & (offsets[:, 1] > -1.4) & (mesh.pieces == Piece.SKIN)).nonzero()[::_OUTLINE_STRIDE, 0]
        self.register_buffer("outline_vertices", outline, persistent=False)
        average = rig.average(rig.neutral())
        self.register_buffer("rest_outline", rig.vertices(average, subset=outline), persistent=False)
        triangles = mesh.triangles.long()
        face, triangles = triangles[(near & (mesh.pieces == Piece.SKIN))[triangles].all(1)].unique(return_inverse=True)
        self.topology = Topology(triangles)
        self.register_buffer("face", face, persistent=False)
        self.register_buffer("edges", triangles[::_EVERY, :2].T.contiguous(), persistent=False)
        self.register_buffer("rest_bends", self._bends(mesh.rest[None, face]), persistent=False)
        self.register_buffer("rest_features", torch.stack(measure_features(rig, average)), persistent=False)

    def lumps(self, params: FaceParams) -> Tensor:
        """How much the sliders have bent the skin between neighbouring vertices."""
        bones_only = neutral(params)._replace(traits=self.rig.traits.defaults.expand_as(params.traits))
        bends = self._bends(self.rig.vertices(bones_only, subset=self.face))
        return 100 * (bends - self.rest_bends).square().sum(2).mean(1)

    def outline(self, params: FaceParams) -> Tensor:
        """Squared centimetres by which the skull, ears and jaw have moved. A recogniser hardly sees them."""
        moved = self.rig.vertices(neutral(params), subset=self.outline_vertices) - self.rest_outline
        return (100 * moved).square().sum(2).mean(1)

    def poker_face(self, params: FaceParams) -> Tensor:
        """Millimetres by which the eyes squint or stare, the lips part, or the mouth smiles or sulks."""
        change = Features(*(torch.stack(measure_features(self.rig, params)) - self.rest_features))
        excesses = (
            -change.eye_opening - _MOST_SQUINT,
            change.eye_opening - _MOST_STARE,
            change.lip_gap - _MOST_LIP_GAP,
            change.corner_lift - _MOST_CORNER_LIFT,
            -change.corner_lift - _MOST_CORNER_DROP,
        )
        return torch.stack(excesses).relu().square().sum(0)

    def _bends(self, vertices: Tensor) -> Tensor:
        with torch.autocast(vertices.device.type, enabled=False):
            normals = vertex_normals(vertices, self.topology)
            return normals.index_select(1, self.edges[0]) - normals.index_select(1, self.edges[1])
