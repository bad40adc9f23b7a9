"""Some of a rig's triangles as a skinned glTF mesh with morph targets."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from playerface.rig.arkit import ARKIT_NAMES
from playerface.rig.gltf_file import GlbFile
from playerface.rig.mesh import Piece
from playerface.rig.rig import Rig
from playerface_render import Topology, vertex_normals

_SMALLEST_MOVE = 1e-7  # metres
_SMALLEST_TURN = 0.02  # of a normal, in radians: too little to see, and more than half of them


class Figure(NamedTuple):
    """The shape in which a rig's mesh is written."""

    positions: Tensor  # [V, 3]
    morphs: Mapping[str, Tensor]  # [V, 3] offsets
    amounts: Mapping[str, float]  # the morphs' default weights; 0 if absent


def expression_shapes(rig: Rig) -> dict[str, Tensor]:
    """Offsets from the rest mesh: the rig's own expressions, then ARKit's if it has them."""
    shapes = dict(zip(rig.expression_names, rig.mesh.blendshapes, strict=True))
    if rig.arkit is not None:
        shapes.update(zip(ARKIT_NAMES, rig.arkit.dense(len(rig.mesh.rest)), strict=True))
    return shapes


def is_hair(rig: Rig) -> Tensor:
    """[T] bool. Locks are a mesh of their own, since engines keep every morph target for all of a mesh's vertices."""
    return rig.mesh.pieces[rig.mesh.triangles[:, 0]] == Piece.HAIR


def add_mesh(file: GlbFile, name: str, rig: Rig, chosen: Tensor, figure: Figure, skin: int, material: int) -> None:
    """The `chosen` [T] triangles, with the morphs that move them."""
    used, triangles = rig.mesh.triangles[chosen].long().unique(return_inverse=True)
    morphs = {key: offsets for key, whole in figure.morphs.items() if (offsets := whole.index_select(0, used)).any()}
    positions = figure.positions[used]
    normals = vertex_normals(torch.stack([positions, *(positions + o for o in morphs.values())]), Topology(triangles))
    normals[~normals.any(-1)] = normals.new_tensor([0, 0, 1])  # glTF wants unit length even where there is no area

    # glTF has one index for all of a vertex's attributes, so vertices are split along the UV seams.
    uv = rig.surface.uv
    corners, indices = (triangles * len(uv) + rig.surface.uv_triangles[chosen]).flatten().unique(return_inverse=True)
    split = corners // len(uv)
    joints, weights = rig.mesh.joints[used[split]], rig.mesh.weights[used[split]]
    attributes = {
        "POSITION": file.add_floats(positions[split]),
        "NORMAL": file.add_floats(normals[0, split]),
        "TEXCOORD_0": file.add_floats(uv[corners % len(uv)]),
        "JOINTS_0": file.add_indices(joints * (weights > 0)),
        "WEIGHTS_0": file.add_floats(weights),
    }
    targets = [
        {
            "POSITION": file.add_offsets(offsets.index_select(0, split), _SMALLEST_MOVE),
            "NORMAL": file.add_offsets((turned - normals[0]).index_select(0, split), _SMALLEST_TURN),
        }
        for offsets, turned in zip(morphs.values(), normals[1:], strict=True)
    ]
    primitive: dict[str, object] = {
        "attributes": attributes,
        "indices": file.add_indices(indices[:, None]),
        "material": material,
    }
    mesh: dict[str, object] = {"name": name, "primitives": [primitive]}
    if morphs:
        primitive["targets"] = targets
        mesh.update(weights=[figure.amounts.get(key, 0) for key in morphs], extras={"targetNames": [*morphs]})
    file.add_node(name=name, mesh=file.add("meshes", **mesh), skin=skin)
