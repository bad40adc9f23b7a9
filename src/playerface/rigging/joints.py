"""Bones placed on a head: a root, a joint for each bone on the midline, and two for each pair."""

from typing import NamedTuple

import numpy as np
import torch

from playerface.rig.skeleton import CHANNELS, Skeleton
from playerface.rigging.bones import BONES, MIRRORED_CHANNELS, Bone, is_paired
from playerface.rigging.head import MIRROR, Floats

ROOT = 0


class Joint(NamedTuple):
    bone: Bone
    on_right: bool
    parent: int  # 0 is the root, and the list's first joint is 1
    pivot: Floats


def place_joints(landmarks: Floats, millimetre: float) -> list[Joint]:
    """From [68, 3] landmarks; `millimetre` is the length on this head of one of the table's. Parents come first."""
    joints: list[Joint] = []
    for bone in sorted(BONES, key=lambda bone: bone.parent is not None):
        pivot = landmarks[list(bone.landmarks)].mean(0) + np.multiply(bone.offset, millimetre)
        if not is_paired(bone):
            pivot[0] = 0
        for on_right in (False, True) if is_paired(bone) else (False,):
            parent = ROOT if bone.parent is None else find_joint(joints, bone.parent, on_right)
            joints.append(Joint(bone, on_right, parent, pivot * MIRROR if on_right else pivot))
    return joints


def find_joint(joints: list[Joint], name: str, on_right: bool = False) -> int:
    return next(
        index
        for index, joint in enumerate(joints, 1)
        if joint.bone.name == name and (joint.on_right == on_right or not is_paired(joint.bone))
    )


def build_skeleton(joints: list[Joint], millimetre: float) -> Skeleton:
    drives = np.zeros((len(BONES), len(CHANNELS), 1 + len(joints), len(CHANNELS)), np.float32)
    for index, (bone, on_right, _, _) in enumerate(joints, 1):
        reach = np.r_[np.multiply(bone.move, millimetre), bone.turn, bone.stretch]
        drives[BONES.index(bone), :, index] = np.diag(reach * MIRRORED_CHANNELS if on_right else reach)
    return Skeleton(
        parents=torch.tensor([-1] + [joint.parent for joint in joints]),
        pivots=torch.tensor(np.array([np.zeros(3)] + [joint.pivot for joint in joints]), dtype=torch.float32),
        drives=torch.from_numpy(drives).flatten(0, 1),
    )
