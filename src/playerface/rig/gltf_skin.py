"""A rig's joints as a glTF skin."""

import torch
from torch import Tensor

from playerface.rig.gltf_file import GlbFile
from playerface.rig.rig import Rig

_ROOT = "head"


def joint_names(rig: Rig) -> list[str]:
    """A studio's own, or each after the sliders that drive it: `eye.tx` moves `eye_l` and `eye_r`. All differ."""
    skeleton = rig.skeleton
    bones = rig.description.joint_names or [
        rig.slider_names[int(sliders.byte().argmax())].rpartition(".")[0] if sliders.any() else ""
        for sliders in skeleton.drives.ne(0).any(2).T
    ]
    names: list[str] = []
    for index, (bone, across) in enumerate(zip(bones, skeleton.pivots[:, 0].tolist(), strict=True)):
        name = f"{bone}_{'l' if across > 0 else 'r'}" if bone and bones.count(bone) == 2 else bone or _ROOT
        names.append(f"{name}_{index}" if name in names else name)
    return names


def add_skin(file: GlbFile, rig: Rig, pivots: Tensor) -> int:
    """Joints at `pivots` [J, 3] with the head's axes. That is the bind pose too, so a reset to it changes nothing."""
    nodes: list[int] = []
    for name, pivot, parent in zip(joint_names(rig), pivots, rig.skeleton.parents.tolist(), strict=True):
        offset = pivot if parent < 0 else pivot - pivots[parent]
        nodes.append(file.add_node(None if parent < 0 else nodes[parent], name=name, translation=offset.tolist()))
    unbind = torch.eye(4).repeat(len(pivots), 1, 1)
    unbind[:, :3, 3] = -pivots
    by_column = file.add_floats(unbind.mT.flatten(1))
    return file.add("skins", name="skeleton", joints=nodes, inverseBindMatrices=by_column)
