"""A character of an imported rig, written into the studio's own document.

The identity is baked into its vertices and morph targets, so the studio's skeleton and animations work as before.
"""

from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from playerface.rig.document.document import Document, Json
from playerface.rig.document.scene import Primitive, inverse_binds, node_parents, shown_primitives, world_matrices
from playerface.rig.document.writing import as_glb
from playerface.rig.mesh import Piece
from playerface.rig.params import FaceParams
from playerface.rig.rig import Rig
from playerface.rig.source import Source
from playerface.rig.source_paint import repaint
from playerface_render import Topology, vertex_normals


@torch.no_grad()
def write_source_glb(rig: Rig, source: Source, params: FaceParams, path: Path) -> None:
    document = source.document.copy()
    primitives = shown_primitives(document)
    to_head = np.vstack([source.to_head.double().cpu().numpy(), (0, 0, 0, 1)])
    in_head, turns = _deformation(rig, params)
    in_world = (np.linalg.inv(to_head)[:3] @ in_head) @ to_head
    turns = np.linalg.inv(to_head[:3, :3]) @ turns @ to_head[:3, :3]
    is_eye = rig.mesh.pieces.cpu().numpy() == Piece.EYE

    eye_bones: dict[int, np.ndarray] = {}
    other_bones: set[int] = set()
    ends = np.cumsum([primitive.count for primitive in primitives])[:-1]
    for primitive, follows in zip(primitives, np.split(source.follows.cpu().numpy(), ends), strict=True):
        moved = follows >= 0
        holds, on_eye = primitive.influences[1] > 0.9, (moved & is_eye[follows])[:, None]
        vertices, _ = np.nonzero(holds & on_eye)
        eye_bones |= dict(zip(primitive.bones[holds & on_eye].tolist(), in_world[follows[vertices]], strict=True))
        other_bones |= set(primitive.bones[holds & ~on_eye].tolist())
        _bake(primitive, moved, in_world[follows[moved]], turns[follows[moved]])
    _move_pivots(document, {bone: matrix for bone, matrix in eye_bones.items() if bone not in other_bones})
    repaint(document, source, rig, params)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_glb(document))


def _deformation(rig: Rig, params: FaceParams) -> tuple[np.ndarray, np.ndarray]:
    """For each of the rig's vertices, the [4, 4] transform from rest, and the [3, 3] turn of its normal."""
    mesh = rig.mesh
    shaped = rig.vertices(rig.neutral()._replace(identity=params.identity, traits=params.traits))[0]
    linear = torch.einsum("vi,vijk->vjk", mesh.weights, rig.skeleton(params.identity)[0, mesh.joints.long(), :, :3])
    matrices = torch.eye(4).repeat(len(shaped), 1, 1)
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, shaped - (linear @ mesh.rest[..., None])[..., 0]
    before, after = vertex_normals(torch.stack([mesh.rest, shaped]), Topology(mesh.triangles)).cpu().numpy()
    # The shortest turn between the two; none for a vertex that is not drawn, whose normals are zero.
    halfway = np.c_[np.cross(before, after), 1 + 1e-6 + np.vecdot(before, after)]
    return matrices.double().numpy(), Rotation.from_quat(halfway).as_matrix()


def _bake(primitive: Primitive, moved: np.ndarray, matrices: np.ndarray, turns: np.ndarray) -> None:
    document = primitive.document
    to_world = primitive.to_world[moved, :, :3]
    moved, back = np.flatnonzero(moved), np.linalg.inv(to_world + 1e-30 * np.eye(3))
    stretch, turn = back @ matrices[..., :3] @ to_world, back @ turns @ to_world

    def change(attributes: Json, name: str, linear: np.ndarray, unit: bool = False) -> None:
        if name in attributes:
            values = document.floats(attributes[name]).copy()
            vectors = np.matvec(linear, values[moved, :3])
            values[moved, :3] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) if unit else vectors
            document.set_floats(attributes[name], values)

    for attributes in (own := primitive.json["attributes"], *primitive.json.get("targets", [])):
        for name in ("NORMAL", "TANGENT"):
            change(attributes, name, turn, unit=attributes is own)
        change(attributes, "POSITION", stretch)
    # The stretch above was about the mesh's origin; this puts each vertex where its whole transform takes it.
    local = primitive.attribute("POSITION").copy()
    local[moved] += np.matvec(back, np.matvec(matrices[..., :3], primitive.to_world[moved, :, 3]))
    local[moved] += np.matvec(back, matrices[..., 3] - primitive.to_world[moved, :, 3])
    document.set_floats(own["POSITION"], local)


def _move_pivots(document: Document, bones: dict[int, np.ndarray]) -> None:
    """An eyeball that has moved must still turn about its centre. The binds change to match, so no vertex moves."""
    before, parents = world_matrices(document), node_parents(document)
    targets = (channel["target"] for animation in document.all("animations") for channel in animation["channels"])
    pinned = {target.get("node") for target in targets if target["path"] == "translation"}
    for bone in bones.keys() - pinned:
        node = document.json["nodes"][bone]
        to_parent = np.linalg.inv(before[parents[bone]]) if bone in parents else np.eye(4)
        place = (to_parent @ (*bones[bone] @ before[bone, :, 3], 1))[:3].tolist()
        node |= {"matrix": [*node["matrix"][:12], *place, 1]} if "matrix" in node else {"translation": place}
    after = world_matrices(document)
    for skin in document.all("skins") if bones else ():
        binds = np.linalg.inv(after[skin["joints"]]) @ before[skin["joints"]] @ inverse_binds(document, skin)
        binds[:, 3] = 0, 0, 0, 1
        skin["inverseBindMatrices"] = document.add_array(binds.mT.reshape(-1, 16).astype("<f4"), {"type": "MAT4"})
