"""Where each trait marks the skin, from 0 to 1. Places are in millimetres from between the eyes."""

import numpy as np

from playerface.rigging.default.brows import brow_hairs, within_brows
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.skin import jaw_line, within_lips
from playerface.rigging.head import Floats, smoothstep


def stubble(canvas: Canvas) -> Floats:
    area = np.max([_upper_lip(canvas), _chin(canvas), 0.85 * _cheeks(canvas)], 0)
    return area * np.clip(0.62 + 0.24 * canvas.noise(0.4, 70), 0, 1)


def moustache(canvas: Canvas) -> Floats:
    return _bristles(canvas, _upper_lip(canvas))


def chin_beard(canvas: Canvas) -> Floats:
    return _bristles(canvas, _chin(canvas)) * (1 - moustache(canvas))


def cheek_beard(canvas: Canvas) -> Floats:
    return _bristles(canvas, _cheeks(canvas)) * np.maximum(1 - moustache(canvas) - chin_beard(canvas), 0)


def thick_brows(canvas: Canvas) -> Floats:
    """A second, taller brow, of which only what lies outside the first shows much."""
    x, y, z = canvas.positions.T
    squeezed = np.c_[x + np.sign(x) * 2.5 * smoothstep(30, 8, np.abs(x)), 14.6 + (y - 14.6) / 1.6, z]
    return np.maximum(0.85 * brow_hairs(squeezed, 52), 0.55 * smoothstep(-1.2, 1.4, within_brows(squeezed)))


def eye_liner(canvas: Canvas, from_upper_lashes: Floats, from_lower_lashes: Floats) -> Floats:
    outwards = smoothstep(14, 40, np.abs(canvas.positions[:, 0]))
    upper = smoothstep(2.2 + 1.8 * outwards, 1.0 + 0.8 * outwards, from_upper_lashes)
    return np.maximum(upper, 0.75 * outwards * smoothstep(2.4, 0.6, from_lower_lashes))


def lid_shadow(canvas: Canvas) -> Floats:
    return np.minimum(canvas.spot((34, 6.5, 12), (17, 5.5, 22)) + 0.7 * canvas.spot((16, 3, 12), (6, 9, 22)), 1)


def eye_bags(canvas: Canvas) -> Floats:
    x, y, _ = canvas.positions.T
    groove = np.exp(-np.square((y + 15.5 - 0.03 * (np.abs(x) - 34) ** 2) / 2.6))
    return (0.6 * groove + 0.5 * canvas.spot((26, -9, 12), (15, 5, 25))) * canvas.spot((28, -10, 12), (20, 30, 30))


def cheek_lines(canvas: Canvas) -> Floats:
    """From beside the nose to beside the mouth: sharp on the inside, soft towards the cheek."""
    x, y, z = canvas.positions.T
    fall = np.clip(-33 - y, 0, 50)
    beyond = np.abs(x) - (19.5 + 0.78 * fall - 0.0095 * fall**2)
    line = np.exp(-np.square(beyond / np.where(beyond > 0, 3.6, 1.8)))
    return line * smoothstep(-29, -38, y) * smoothstep(-80, -50, y) * (z > -15)


def age_lines(canvas: Canvas) -> Floats:
    x, y, z = canvas.positions.T
    out, wobble = np.abs(x), canvas.noise((14, 9, 30), 71)
    forehead = _lines(y + 0.7 * wobble - 1.2 * np.cos(x / 9), 7.5) * canvas.spot((0, 40, 18), (42, 12, 45))
    crows_feet = _lines(np.arctan2(y + 2, out - 38) + 0.05 * wobble, 0.42) * canvas.spot((52, -3, -6), (6, 9, 14))
    frown = canvas.spot((5, 15, 22), (1.3, 7, 20))
    jowls = np.exp(-np.square((out - 27 + 0.22 * (y + 68)) / 2.2) - np.square((y + 80) / 11)) * (z > -15)
    blotches = 0.12 * smoothstep(0, 2.5, canvas.noise(2.5, 72)) * canvas.spot((25, -15, 10), (45, 60, 50))
    return np.minimum(0.5 * forehead + 0.8 * crows_feet + 0.6 * frown + 0.4 * jowls + blotches, 1)


def blush(canvas: Canvas) -> Floats:
    return np.minimum(canvas.spot((44, -31, 6), (19, 16, 35)) + 0.5 * canvas.spot((0, -34, 38), (12, 10, 18)), 1)


def _lines(across: Floats, spacing: float) -> Floats:
    return (0.5 + 0.5 * np.cos(2 * np.pi * across / spacing)) ** 4


def _bristles(canvas: Canvas, area: Floats) -> Floats:
    """Short hairs that point down, and thin out towards the edge of the area."""
    hairs = 0.85 * canvas.noise((0.3, 2.0, 0.4), 73) + 0.2 * canvas.noise((1.6, 4, 2), 74)
    return smoothstep(0, 0.3, area) * (0.45 * area + 0.52 * smoothstep(-1.2, 1.2, hairs + 2.8 * area - 2.0))


def _beside_lips(canvas: Canvas) -> Floats:
    return smoothstep(0.2, -2.0, within_lips(canvas.positions))


def _upper_lip(canvas: Canvas) -> Floats:
    x, y, z = canvas.positions.T
    out = np.abs(x)
    top = np.interp(out, (0, 12, 21, 29, 35), (-47.5, -46, -48, -56, -68))
    area = smoothstep(1, -4.5, y - top) * smoothstep(-4, 1, y + np.interp(out, (22, 29), (61.5, 66))) * (z > 0)
    return area * _beside_lips(canvas) * (1 - 0.3 * np.exp(-np.square(x / 2)))


def _above_throat(canvas: Canvas) -> Floats:
    _, y, z = canvas.positions.T
    return smoothstep(-17, -2, y - jaw_line(z))


def _chin(canvas: Canvas) -> Floats:
    x, y, z = canvas.positions.T
    bare = canvas.spot((15, -80, 22), (8, 6.5, 30))
    area = smoothstep(37, 26, np.abs(x)) * smoothstep(-62, -69, y) * smoothstep(-38, -14, z) * (1 - 0.85 * bare)
    return area * _beside_lips(canvas) * _above_throat(canvas)


def _cheeks(canvas: Canvas) -> Floats:
    x, y, z = canvas.positions.T
    top = np.interp(z, (-46, -34, -20, -5, 12), (6, -26, -42, -52, -60))
    area = smoothstep(5, -14, y - top) * smoothstep(-66, -54, z)
    return area * np.maximum(smoothstep(24, 33, np.abs(x)), smoothstep(-10, -26, z)) * _above_throat(canvas)
