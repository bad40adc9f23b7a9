"""Skin, lips and the neckline of a T-shirt."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial import KDTree

from playerface.rig.params import LIPS, SKIN
from playerface.rigging.default.bust import LIP_SLIT_U
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.head import Floats, smoothstep
from playerface_data.parts import Part

_LIP_X = (0, 2, 5, 12, 19, 25.5, 40)
_UPPER_LIP_BORDER = PchipInterpolator(_LIP_X, (-58.9, -58.5, -57.5, -59.2, -62.2, -65.6, -75))
_LOWER_LIP_BORDER = PchipInterpolator(_LIP_X, (-76.6, -76.6, -76.4, -75.0, -71.4, -65.6, -50))
_SHIRT = (0.24, 0.28, 0.34)


def paint_skin(canvas: Canvas, is_ear: Floats) -> None:
    x, y, z = canvas.positions.T
    oily = canvas.spot((0, -25, 38), (12, 25, 20)) + canvas.spot((0, 38, 22), (40, 22, 30))
    oily += canvas.spot((36, -24, 15), (18, 12, 25))
    pores = canvas.noise(0.55, 1)
    canvas.cover(1.0, SKIN, (1, 1, 1), (0.24 + 0.2 * np.minimum(oily, 1)) * (1 + 0.12 * pores))

    canvas.tint(canvas.noise(16, 2) + 0.7 * canvas.noise(5, 3), (0.997, 0.988, 0.987))
    canvas.tint(0.8 * canvas.noise(1.6, 4) + pores, (0.992, 0.988, 0.986))
    canvas.tint(smoothstep(2.0, 3.2, canvas.noise(1.3, 5)), (0.95, 0.925, 0.9))
    canvas.tint(canvas.spot((42, -34, 8), (22, 19, 35)), (1.0, 0.935, 0.94))  # cheeks
    canvas.tint(canvas.spot((5, -37, 36), (16, 11, 18)), (1.0, 0.94, 0.935))  # nose
    canvas.tint(canvas.spot((0, -95, 24), (16, 10, 20)), (1.0, 0.97, 0.965))  # chin
    canvas.tint(canvas.spot((0, 40, 20), (45, 25, 40)), (1.015, 1.025, 1.015))  # forehead
    canvas.tint(canvas.spot((0, -72, 20), (36, 22, 30)), (0.975, 0.975, 0.975))  # around the mouth
    canvas.tint(canvas.spot((31, 6, 13), (17, 6, 16)), (0.9, 0.86, 0.865))  # upper lids
    canvas.tint(canvas.spot((23, -8, 13), (13, 5.5, 16)), (0.95, 0.925, 0.945))  # under the eyes
    canvas.tint(is_ear, (1.0, 0.93, 0.92))

    canvas.label(slice(None), Part.SKIN)
    canvas.label((y < jaw_line(z)) | (z < -75), Part.NECK)
    nose_half_width = np.interp(y, (-47, -43, -37, -28, -10, 2, 5), (6, 18, 19.5, 15, 10, 8, 0))
    canvas.label((np.abs(x) < nose_half_width) & (y > -47) & (z > 12), Part.NOSE)
    canvas.label(is_ear > 0.5, Part.EAR)


def jaw_line(z: Floats) -> Floats:
    """The height of the jaw's edge, which runs from under the chin up to the ear lobe."""
    return np.interp(z, (-75, -62, -50, -20, 10), (-30, -52, -82, -104, -112))


def within_lips(positions: Floats) -> Floats:
    """Millimetres inside the lips' border; negative outside."""
    x, y, z = positions.T
    out = np.minimum(np.abs(x), _LIP_X[-1])
    return np.where(z > 5, np.minimum(_UPPER_LIP_BORDER(out) - y, y - _LOWER_LIP_BORDER(out)), -np.inf)


def paint_lips(canvas: Canvas, from_lining: Floats) -> None:
    inside = within_lips(canvas.positions)
    lower = canvas.uv[:, 0] > LIP_SLIT_U
    lips = smoothstep(np.where(lower, -1.1, -0.6), np.where(lower, 1.2, 0.7), inside)
    creases = canvas.noise((0.6, 5, 5), 6)
    detail = (np.where(lower, 1.04, 1.0) + 0.022 * creases)[:, None] * np.ones(3)
    canvas.cover(lips, LIPS, detail, 0.4 * (1 + 0.25 * creases))
    canvas.tint(lips * smoothstep(7, 1, from_lining), (0.95, 0.86, 0.87))
    canvas.label((lips > 0.5) & ~lower, Part.UPPER_LIP)
    canvas.label((lips > 0.5) & lower, Part.LOWER_LIP)


def paint_lash_lines(canvas: Canvas, upper_roots: Floats, lower_roots: Floats) -> None:
    to_upper, to_lower = (
        KDTree(roots).query(canvas.positions, distance_upper_bound=5)[0] for roots in (upper_roots, lower_roots)
    )
    outwards = smoothstep(17, 28, np.abs(canvas.positions[:, 0]))
    canvas.tint(canvas.spot((18.5, -3, 12), (2.4, 1.8, 6)), (1.0, 0.8, 0.82))  # the tear duct
    canvas.shadow(smoothstep(1.5, 0.2, to_lower) * outwards, (0.76, 0.71, 0.70))
    canvas.cover(0.88 * smoothstep(2.0, 0.9, to_upper) * outwards, None, (0.12, 0.085, 0.075), 0.0)


def paint_shirt(canvas: Canvas) -> None:
    x, y, z = canvas.positions.T
    below_neckline = np.linalg.norm([x, 0.8 * (y + 90), z + 76], axis=0) - 86
    canvas.shadow(smoothstep(-4, 0, below_neckline), (0.8, 0.76, 0.75))
    canvas.cover(smoothstep(-0.5, 0.5, below_neckline), None, _SHIRT, 0.02)
    canvas.tint(np.exp(-np.square((below_neckline - 11) / 1.1)), (0.75, 0.75, 0.75))
    canvas.tint(smoothstep(11, 9, below_neckline) * (below_neckline > 0), (0.9, 0.9, 0.9))
    canvas.label(below_neckline > 0, Part.CLOTH)


def paint_shadows(canvas: Canvas) -> None:
    """Skin scatters red light into its shadows."""
    canvas.shadow(1 - canvas.openness, (0.50, 0.40, 0.38))
    canvas.shadow(smoothstep(0.3, 0.02, canvas.openness), (0.55, 0.5, 0.5))
