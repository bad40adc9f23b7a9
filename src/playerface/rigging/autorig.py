"""Any head mesh becomes a rig."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from playerface.rig.mesh import Mesh
from playerface.rig.rig import Description, Rig
from playerface.rig.skeleton import Skeleton
from playerface.rig.surface import Surface
from playerface.rigging.anchoring import anchor_landmarks
from playerface.rigging.bones import EYE_DISTANCE, SLIDER_NAMES
from playerface.rigging.calibration import colour_map
from playerface.rigging.expressions import EXPRESSION_NAMES
from playerface.rigging.head import Floats, Head, Ints
from playerface.rigging.joints import build_skeleton, place_joints
from playerface.rigging.modes import identity_modes
from playerface.rigging.weights import skin_weights
from playerface_data.landmarks import COUNT, five_points


class Bones(NamedTuple):
    slider_names: list[str]
    joint_names: list[str]  # empty for the paper's
    skeleton: Skeleton
    indices: Ints  # [V, 4]
    weights: Floats


def rig_head(
    name: str, head: Head, landmarks: Floats, surface: Surface, licences: list[str], bones: Bones | None = None
) -> Rig:
    """`landmarks` [68, 2] are the x and y of the head's, in metres; `surface` is not yet calibrated.

    A head that brings no bones gets the paper's.
    """
    rest = torch.from_numpy(head.vertices).float()
    anchors = anchor_landmarks(head, landmarks)
    on_mesh = anchors.points(rest[anchors.vertices])[:COUNT].numpy()
    slider_names, joint_names, skeleton, indices, weights = bones or _papers_bones(head, on_mesh)
    mesh = Mesh(
        rest,
        torch.from_numpy(head.triangles).int(),
        torch.from_numpy(head.pieces).byte(),
        # Rounded to half precision, an error of 0.02 mm at most, they take half the room in a file.
        torch.from_numpy(head.expressions).half().float(),
        torch.from_numpy(indices).int().contiguous(),
        torch.from_numpy(weights).float(),
    )
    description = Description(name, slider_names, list(EXPRESSION_NAMES), licences, joint_names=joint_names)
    draft = Rig(description, mesh, skeleton, anchors, surface, torch.zeros(0, len(slider_names)))
    calibrated = replace(surface, colour_map=colour_map(draft))
    return Rig(description, mesh, skeleton, anchors, calibrated, identity_modes(draft, head.variations))


def _papers_bones(head: Head, landmarks: NDArray[np.float32]) -> Bones:
    right_eye, left_eye = five_points(landmarks)[:2]
    millimetre = float(np.linalg.norm(left_eye - right_eye)) / EYE_DISTANCE
    joints = place_joints(landmarks.astype(float), millimetre)
    return Bones(SLIDER_NAMES, [], build_skeleton(joints, millimetre), *skin_weights(head, joints, millimetre))
