"""Any head mesh becomes a rig."""

from dataclasses import replace

import numpy as np
import torch

from playerface.rig.mesh import Mesh
from playerface.rig.rig import Description, Rig
from playerface.rig.surface import Surface
from playerface.rigging.anchoring import anchor_landmarks
from playerface.rigging.bones import EYE_DISTANCE, SLIDER_NAMES
from playerface.rigging.calibration import colour_map
from playerface.rigging.expressions import EXPRESSION_NAMES
from playerface.rigging.head import Floats, Head
from playerface.rigging.joints import build_skeleton, place_joints
from playerface.rigging.modes import identity_modes
from playerface.rigging.weights import skin_weights
from playerface_data.landmarks import COUNT, five_points


def rig_head(name: str, head: Head, landmarks: Floats, surface: Surface, licences: list[str]) -> Rig:
    """`landmarks` [68, 2] are the x and y of the head's, in metres; `surface` is not yet calibrated."""
    rest = torch.from_numpy(head.vertices).float()
    anchors = anchor_landmarks(head, landmarks)
    on_mesh = anchors.points(rest[anchors.vertices])[:COUNT].numpy()
    right_eye, left_eye = five_points(on_mesh)[:2]
    millimetre = float(np.linalg.norm(left_eye - right_eye)) / EYE_DISTANCE
    joints = place_joints(on_mesh.astype(float), millimetre)
    indices, weights = skin_weights(head, joints, millimetre)
    mesh = Mesh(
        rest,
        torch.from_numpy(head.triangles).int(),
        torch.from_numpy(head.pieces).byte(),
        # Rounded to half precision, an error of 0.02 mm at most, they take half the room in a file.
        torch.from_numpy(head.expressions).half().float(),
        torch.from_numpy(indices).int().contiguous(),
        torch.from_numpy(weights).float(),
    )
    description = Description(name, SLIDER_NAMES, list(EXPRESSION_NAMES), licences)
    skeleton = build_skeleton(joints, millimetre)
    draft = Rig(description, mesh, skeleton, anchors, surface, torch.zeros(0, len(SLIDER_NAMES)))
    calibrated = replace(surface, colour_map=colour_map(draft))
    return Rig(description, mesh, skeleton, anchors, calibrated, identity_modes(draft, head.variations))
