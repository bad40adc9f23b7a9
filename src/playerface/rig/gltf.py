"""One character as a binary glTF file."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.rig.gltf_file import GlbFile
from playerface.rig.gltf_material import add_material
from playerface.rig.gltf_mesh import Figure, add_mesh, expression_shapes, is_hair
from playerface.rig.gltf_skin import add_skin
from playerface.rig.params import FaceParams
from playerface.rig.rig import Rig
from playerface.rig.source_export import write_source_glb


@torch.no_grad()
def write_glb(rig: Rig, params: FaceParams, path: Path) -> None:
    """The expression is the morph targets' default weights, the pose is left out, and the rest is the bind pose."""
    if len(params.identity) != 1:
        raise PlayerfaceError(f"{path}: a GLB holds one character, not {len(params.identity)}")
    if rig.source is not None:
        write_source_glb(rig, rig.source, params, path)
        return
    face = rig.neutral()
    face.identity[:], face.traits[:] = params.identity, params.traits
    transforms = rig.skeleton(face.identity)[0]
    # Skinning is linear in the blendshapes, so offsets that it has turned and stretched still mix exactly.
    linear = torch.einsum("vk,vkij->vij", rig.mesh.weights, transforms[rig.mesh.joints, :, :3])
    morphs = {name: _transformed(offsets, linear) for name, offsets in expression_shapes(rig).items()}
    amounts = dict(zip(rig.expression_names, params.expression[0].tolist(), strict=True))
    figure = Figure(rig.vertices(face)[0], morphs, amounts)

    file = GlbFile()
    skin = add_skin(file, rig, torch.einsum("jab,jb->ja", transforms, F.pad(rig.skeleton.pivots, (0, 1), value=1)))
    material = add_material(file, "character", rig, params)
    hair = is_hair(rig)
    add_mesh(file, "character", rig, ~hair, figure, skin, material)
    if hair.any():
        add_mesh(file, "hair", rig, hair, figure, skin, material)
    file.save(path)


def _transformed(offsets: Tensor, linear: Tensor) -> Tensor:
    """[V, 3] by [V, 3, 3]. Most offsets are zero."""
    moved = offsets.abs().sum(1).nonzero()[:, 0]
    return offsets.index_copy(0, moved, (linear[moved] * offsets[moved, None]).sum(-1))
