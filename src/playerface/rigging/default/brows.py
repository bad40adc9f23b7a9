"""Eyebrows, drawn hair by hair as seen from the front."""

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from playerface.rig.params import BROWS
from playerface.rigging.default.canvas import Canvas, sample
from playerface.rigging.head import Floats, smoothstep
from playerface_data.parts import Part

_X = (10.8, 15, 24, 36, 45, 52, 57)
_MIDDLE = PchipInterpolator(_X, (12.6, 13.5, 15.5, 17.1, 16.9, 14.5, 11.6))
_HALF_THICKNESS = PchipInterpolator(_X, (2.2, 3.1, 3.1, 2.8, 2.4, 1.7, 0.7))
_HAIRS = 420
_PIXELS_PER_MM, _PICTURE = 12, (40, 70)


def paint_brows(canvas: Canvas) -> None:
    x = canvas.positions[:, 0]
    inside, hairs = within_brows(canvas.positions), brow_hairs(canvas.positions, 50)
    # Fine hairs and their shadow darken the skin between those that are drawn.
    canvas.cover(0.6 * smoothstep(-1.8, 1.8, inside) * smoothstep(7, 20, np.abs(x)), BROWS, (1, 1, 1), 0.05)
    canvas.cover(0.92 * hairs, BROWS, (0.8, 0.8, 0.8), 0.05)
    canvas.label((inside > -0.2) & (x < 0), Part.RIGHT_BROW)
    canvas.label((inside > -0.2) & (x > 0), Part.LEFT_BROW)


def within_brows(positions: Floats) -> Floats:
    """Millimetres inside a brow's outline; negative outside."""
    x, y, z = positions.T
    out = np.abs(x)
    on_brow = np.clip(out, _X[0], _X[-1])
    inside = np.minimum(_HALF_THICKNESS(on_brow) - np.abs(y - _MIDDLE(on_brow)), np.minimum(out - _X[0], _X[-1] - out))
    return np.where(z > -20, inside, -np.inf)


def brow_hairs(positions: Floats, seed: int) -> Floats:
    x, y, z = positions.T
    places = np.c_[np.abs(x), y] * _PIXELS_PER_MM
    return np.where(x > 0, sample(_hairs(seed), places), sample(_hairs(seed + 1), places)) * (z > -20)


def _hairs(seed: int) -> np.ndarray:
    """Those at the nose stand up; further out they lie along the brow and meet at its middle."""
    random = np.random.default_rng(seed)
    picture = np.zeros(np.multiply(_PICTURE, _PIXELS_PER_MM), np.uint8)
    for x in random.triangular(_X[0] - 1.5, 23, _X[-1] - 3, _HAIRS):
        across = random.uniform(-1.05, 0.95)
        upright = smoothstep(23, 9, x)
        point = np.array([x, _MIDDLE(x) + (across - 0.35 * upright) * _HALF_THICKNESS(x)])
        angle = np.arctan(_MIDDLE(x + 2, 1)) + (1 - upright) * (0.08 - 0.36 * across) + 1.2 * upright
        angles = angle + random.normal(0, 0.1) + np.linspace(0.12, -0.2, 4)
        step = random.uniform(0.8, 1.35) * (1 - 0.25 * upright)
        path = point + np.r_[[(0, 0)], step * np.c_[np.cos(angles), np.sin(angles)].cumsum(0)]
        cv2.polylines(picture, [np.rint(path * _PIXELS_PER_MM).astype(np.int32)], False, 255, 1, cv2.LINE_AA)
    return np.minimum(1.3 * cv2.GaussianBlur(picture / 255, (0, 0), 1.1), 1)
