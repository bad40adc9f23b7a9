"""The two cameras."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from playerface.rig.rig import Rig
from playerface_data.landmarks import TEMPLATE
from playerface_render import Camera

# Lengths are in distances between the eyes, so that the views suit a head of any size.
_CAMERA_DISTANCE = 15.0
_PORTRAIT_WIDTH = 5.1
_PORTRAIT_CENTRE_ABOVE_FACE = 0.3
_NECK_BEHIND_FACE = 1.2


class View(NamedTuple):
    camera: Camera
    pivot_behind_face: float  # metres


def aligned_view(rig: Rig) -> View:
    """Puts the neutral face's five points on the template, by least squares."""
    x, y, z = rig.rest_five_points.double().cpu().numpy().T
    camera_z = z.mean() + _CAMERA_DISTANCE * rig.eye_distance
    depth = camera_z - z
    # The picture's coordinates are linear in the focal length and in its product with the camera's height.
    equations = np.block([[(x / depth)[:, None], np.zeros((5, 1))], [(-y / depth)[:, None], (1 / depth)[:, None]]])
    focal, focal_by_height = np.linalg.lstsq(equations, TEMPLATE.T.ravel() - 0.5)[0]
    return View(_camera(rig, focal_by_height / focal, camera_z, focal), 0.0)


def portrait_view(rig: Rig) -> View:
    """The head turns on its neck here, which keeps the back of it in the picture."""
    _, y, z = rig.face_centre.tolist()
    height = y + _PORTRAIT_CENTRE_ABOVE_FACE * rig.eye_distance
    camera = _camera(rig, height, z + _CAMERA_DISTANCE * rig.eye_distance, _CAMERA_DISTANCE / _PORTRAIT_WIDTH)
    return View(camera, _NECK_BEHIND_FACE * rig.eye_distance)


def pivot(rig: Rig, view: View) -> Tensor:
    centre = rig.face_centre.clone()
    centre[2] -= view.pivot_behind_face
    return centre


def _camera(rig: Rig, y: float, z: float, focal: float) -> Camera:
    return Camera((0.0, float(y), float(z)), float(focal), near=3 * rig.eye_distance, far=40 * rig.eye_distance)
