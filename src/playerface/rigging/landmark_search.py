"""Finding a head's landmarks: dlib's predictor, averaged over front renders."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from playerface.errors import PlayerfaceError
from playerface.rig.colours import random_colours
from playerface.rig.drawing import SurfaceDrawer
from playerface.rig.lighting import DEFAULT_LIGHTING
from playerface.rig.mesh import Piece
from playerface.rig.renderer import BACKGROUND_GREY
from playerface.rig.surface import Surface
from playerface.rigging.head import MIRROR, Floats, Head
from playerface_data.landmarks import JAW, MIRRORED, OUTER_EYE_CORNERS
from playerface_render import Camera

DEBIAN_LANDMARK_MODEL = Path("/usr/share/dlib/shape_predictor_68_face_landmarks.dat")
_VIEWS, _SIZE = 24, 320
_DISTANCE = 40  # picture widths: so far off that a pixel is a line along z

# From an RGB picture to [68, 2] fractions of it, or None if it shows no face.
Predictor = Callable[[NDArray[np.uint8]], Floats | None]


def find_landmarks(head: Head, surface: Surface, predict: Predictor) -> Floats:
    """[68, 2]: the x and y of each landmark in metres, made symmetric."""
    eyes = head.vertices[head.pieces == Piece.EYE]
    if len(eyes) == 0:
        raise PlayerfaceError("no piece of the head is marked as an eye")
    drawer = SurfaceDrawer(torch.from_numpy(head.triangles), torch.from_numpy(head.pieces), surface)
    vertices = torch.from_numpy(head.vertices).float()[None]
    random, found = np.random.default_rng(0), []
    for colours in random_colours(_VIEWS, torch.Generator().manual_seed(0)):
        width = np.ptp(eyes[:, 0]) * random.uniform(2.8, 3.8)
        x, y, z = eyes.mean(0) + width * (random.uniform(-0.04, 0.04, 3) + np.array([0, -0.1, _DISTANCE]))
        camera = Camera((x, y, z), _DISTANCE, width * (_DISTANCE - 2), width * (_DISTANCE + 2))
        colour, alpha = drawer(vertices, colours[None], torch.zeros(1, 0), camera, DEFAULT_LIGHTING, _SIZE)
        points = predict(((colour + (1 - alpha) * BACKGROUND_GREY)[0].clamp(0, 1) * 255).byte().numpy())
        if points is not None:
            found.append((points - 0.5) * (width, -width) + (x, y))
    if len(found) < _VIEWS // 2:
        raise PlayerfaceError("no face shows from the front: the head must be upright and look along +z")
    return settled(np.median(found, 0))


def settled(landmarks: Floats) -> Floats:
    """A predictor's [68, 2] points on a render, made symmetric and with the jaw's where photos have them."""
    landmarks = (landmarks + landmarks[MIRRORED] * MIRROR[:2]) / 2
    landmarks[JAW] = _from_eye_level(landmarks[JAW], landmarks[list(OUTER_EYE_CORNERS), 1].mean())
    return landmarks


def _from_eye_level(jaw: Floats, eye_level: float) -> Floats:
    """On photos the jaw's points start level with the eyes and are evenly spaced; on renders they drift upwards."""
    lengths = np.r_[0, np.linalg.norm(np.diff(jaw, axis=0), axis=1).cumsum()]
    start = lengths[1] * (jaw[0, 1] - eye_level) / (jaw[0, 1] - jaw[1, 1])
    return CubicSpline(lengths, jaw)(np.linspace(start, lengths[-1] - start, len(jaw)))
