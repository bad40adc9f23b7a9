"""The cameras."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playerface.rig.rig import Rig
from playerface_data.landmarks import ARCFACE_SIZE, FRAME_SIZE, TEMPLATE
from playerface_render import Camera

# Lengths are in distances between the eyes, so that the views suit a head of any size.
_CAMERA_DISTANCE = 15.0
_PORTRAIT_WIDTH = 5.1
_PORTRAIT_CENTRE_ABOVE_FACE = 0.3
_NECK_BEHIND_FACE = 1.2


class View(NamedTuple):
    camera: Camera
    pivot_depth: float  # metres behind the face


def aligned_view(rig: Rig) -> View:
    """Puts the neutral face's five points on the template, by least squares."""
    x, y, z = rig.rest_five_points.double().cpu().numpy().T
    camera_z = z.mean() + _CAMERA_DISTANCE * rig.eye_distance
    depth = camera_z - z
    # The picture's coordinates are linear in the focal length and in its products with the camera's x and y.
    equations = np.r_[np.c_[x / depth, -1 / depth, 0 * depth], np.c_[-y / depth, 0 * depth, 1 / depth]]
    focal, focal_by_x, focal_by_y = np.linalg.lstsq(equations, TEMPLATE.T.ravel() - 0.5)[0]
    return View(_camera(rig, focal_by_x / focal, focal_by_y / focal, camera_z, focal), 0.0)


def face_view(rig: Rig) -> View:
    """The middle of the aligned view, which is all that an ArcFace recogniser looks at."""
    camera = aligned_view(rig).camera
    return View(replace(camera, focal=camera.focal * FRAME_SIZE / ARCFACE_SIZE), 0.0)


def portrait_view(rig: Rig) -> View:
    """The head turns on its neck here, which keeps the back of it in the picture."""
    _, y, z = rig.face_centre.tolist()
    height = y + _PORTRAIT_CENTRE_ABOVE_FACE * rig.eye_distance
    camera = _camera(rig, 0.0, height, z + _CAMERA_DISTANCE * rig.eye_distance, _CAMERA_DISTANCE / _PORTRAIT_WIDTH)
    return View(camera, _NECK_BEHIND_FACE * rig.eye_distance)


def _camera(rig: Rig, x: float, y: float, z: float, focal: float) -> Camera:
    return Camera((float(x), float(y), float(z)), float(focal), near=3 * rig.eye_distance, far=40 * rig.eye_distance)
