"""One short hairstyle, swept back from a side parting: a thickened scalp, painted lock by lock."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_edt

from playerface.rig.params import HAIR
from playerface.rigging.default.canvas import Canvas, sample
from playerface.rigging.default.patch import Patch
from playerface.rigging.head import Floats, smoothstep, unit
from playerface_data.parts import Part

SKULL_CENTRE, _SKULL_RADII = np.array([0.0, 20.0, -70.0]), np.array([74.0, 87.0, 96.0])
# Degrees around the skull from the front, and the hairline's height there.
HAIRLINE = PchipInterpolator(
    (0, 12, 26, 36, 44, 51, 58, 65, 70, 77, 81, 90, 102, 112, 124, 140, 180),
    (66, 65.5, 62, 55, 46, 35, 23, 10, -5, -7, 9, 13, 9, -4, -34, -55, -62),
)
_PARTING_X = 30.0
# The hair is drawn on a flat chart of the skull, centred on the crown.
CHART_SIZE, _CHART_PIXELS_PER_MM, _CHART_RADIUS = 2304, 5.2, 86.0
_CHART_AXES = np.array([(1, 0, 0), (0, 0.6, 0.8), (0, 0.8, -0.6)])
_LOCKS, _STRANDS_PER_LOCK, _ROOT_HAIRS, _UNDERCOAT_HAIRS = 1100, 16, 2200, 16000


def with_hair(skin: Patch, is_ear: Floats) -> Patch:
    x, y, z = skin.rest.T
    depth = depth_in_hair(skin.rest)
    on_top = smoothstep(35, 90, y)
    quiff = on_top * smoothstep(-90, -10, z)
    thickness = (3 + 4.5 * smoothstep(-30, 40, y) + 4 * on_top + 8 * quiff) * smoothstep(0, 24, depth) * (1 - is_ear)
    # Waves that run from front to back break up the outline.
    thickness *= 1 + 0.07 * on_top * np.cos(x / 3.6 + 1.5 * np.sign(x) * np.sin(z / 25))
    shapes = skin.shapes.copy()
    shapes[0] += thickness[:, None] * unit(skin.rest - SKULL_CENTRE)
    return replace(skin, shapes=shapes)


def paint_hair(canvas: Canvas, is_ear: Floats) -> None:
    places = to_chart(canvas.positions)
    depth = depth_in_hair(canvas.positions)
    shade, coverage = (sample(picture, places) for picture in _drawn_hair())
    coverage = np.maximum(coverage * smoothstep(-6, 2.5, depth), smoothstep(-2, 7, depth)) * (1 - is_ear)
    canvas.shadow(smoothstep(-9, 4, depth) * (1 - is_ear), (0.86, 0.84, 0.84))
    canvas.cover(coverage, HAIR, 2 * shade[:, None] * np.ones(3), np.clip(1.5 * shade**2.5, 0, 1))
    canvas.label(coverage > 0.5, Part.HAIR)


def to_chart(points: Floats) -> Floats:
    local = unit(points - SKULL_CENTRE) @ _CHART_AXES.T
    arc = _CHART_RADIUS * np.arccos(np.clip(local[..., 2:], -1, 1))
    return CHART_SIZE / 2 + _CHART_PIXELS_PER_MM * arc * unit(local[..., :2])


def _onto_skull(points: Floats) -> Floats:
    return SKULL_CENTRE + _SKULL_RADII * unit((points - SKULL_CENTRE) / _SKULL_RADII)


def depth_in_hair(points: Floats, hairline: PchipInterpolator = HAIRLINE) -> Floats:
    """Millimetres inside the hairline; negative outside."""
    return np.where(points[:, 1] > -90, sample(_depth_chart(hairline), to_chart(points)), -100)


@cache
def _depth_chart(hairline: PchipInterpolator) -> Floats:
    turn = np.radians(np.linspace(-180, 180, 721))
    y = hairline(np.degrees(np.abs(turn)))
    girth = np.sqrt(np.maximum(1 - np.square((y - SKULL_CENTRE[1]) / _SKULL_RADII[1]), 0.45))
    reach = girth / np.hypot(np.sin(turn) / _SKULL_RADII[0], np.cos(turn) / _SKULL_RADII[2])
    outline = to_chart(np.c_[reach * np.sin(turn), y, SKULL_CENTRE[2] + reach * np.cos(turn)])
    inside = cv2.fillPoly(np.zeros((CHART_SIZE,) * 2, np.uint8), [np.rint(outline).astype(np.int32)], 1) > 0
    depth = (distance_transform_edt(inside) - distance_transform_edt(~inside)) / _CHART_PIXELS_PER_MM
    return cv2.GaussianBlur((depth + depth[:, ::-1]) / 2, (0, 0), 6)


def _combed(roots: Floats, lengths: Floats, twist: Floats) -> Floats:
    """[N, 12, 3] paths over the skull, each turned `twist` radians from the way that the hair lies."""
    path = [roots]
    side = np.sign(roots[:, 0] - _PARTING_X)
    for _ in range(11):
        x, y, z = path[-1].T
        on_top, in_front = smoothstep(35, 75, y), smoothstep(-50, 5, z)
        lie = np.c_[side * on_top * smoothstep(-160, -70, z), 1.5 * on_top * in_front - 0.75, np.full_like(x, -0.8)]
        lie[:, 1] -= 1.5 * smoothstep(20, -5, y) + smoothstep(-110, -150, z)
        lie[:, 1] += 0.5 * in_front * (1 - on_top)
        normal = unit((path[-1] - SKULL_CENTRE) / _SKULL_RADII**2)
        lie = unit(lie - normal * np.vecdot(lie, normal)[:, None])
        lie = lie * np.cos(twist)[:, None] + np.cross(normal, lie) * np.sin(twist)[:, None]
        path.append(_onto_skull(path[-1] + lie * lengths[:, None] / 11))
    return np.stack(path, 1)


def _roots(random: np.random.Generator, count: int, shallowest: float, deepest: float) -> Floats:
    points = _onto_skull(SKULL_CENTRE + random.normal(size=(100_000, 3)))
    depth = depth_in_hair(points)
    return points[(depth > shallowest) & (depth < deepest)][:count]


def _drawn_hair() -> tuple[np.ndarray, np.ndarray]:
    """Charts of the hair's shade, about 0.5, and of where strands cover the skin."""
    random = np.random.default_rng(60)
    shade = np.full((CHART_SIZE,) * 2, 85, np.uint8)
    coverage = np.zeros_like(shade)

    def stroke(picture: np.ndarray, path: Floats, value: float, width: int) -> None:
        points = [np.rint(path * 16).astype(np.int32)]
        cv2.polylines(picture, points, False, float(np.clip(value, 0, 255)), width, cv2.LINE_AA, 4)

    # An undercoat shows where the locks part.
    roots = _roots(random, _UNDERCOAT_HAIRS, 0, np.inf)
    for path in to_chart(_combed(roots, random.uniform(-14, 14, len(roots)), random.normal(0, 0.1, len(roots)))):
        stroke(shade, path, random.normal(105, 25), 2)

    roots = _roots(random, _ROOT_HAIRS, -2.5, 5)
    for path in to_chart(_combed(roots, random.uniform(5, 14, len(roots)), random.normal(0, 0.15, len(roots)))):
        stroke(coverage, path, 235, 1)
        stroke(shade, path, random.normal(105, 20), 1)

    roots = _roots(random, _LOCKS, 1, np.inf)
    parting = _roots(random, _UNDERCOAT_HAIRS, 1, np.inf)
    roots = np.r_[roots, parting[(np.abs(parting[:, 0] - _PARTING_X) < 2) & (parting[:, 1] > 50)][::2]]
    # What lies in front, and so on top, is drawn last.
    roots = roots[np.argsort(roots[:, 2] + roots[:, 1] / 2 + random.normal(0, 14, len(roots)))]
    lengths = (26 + 44 * smoothstep(10, 70, roots[:, 1])) * random.uniform(0.7, 1.2, len(roots))
    taper = np.interp(np.arange(12), (0, 3, 8, 11), (0.8, 1, 0.7, 0.15))[:, None]
    for lock in to_chart(_combed(roots, lengths, random.normal(0, 0.11, len(roots)))):
        across = unit(np.gradient(lock, axis=0))[:, ::-1] * (1, -1) * taper * random.uniform(2, 4.5)
        lightness = random.normal(128, 14)
        for offset in random.uniform(-1, 1, _STRANDS_PER_LOCK):
            strand = lock + offset * across * _CHART_PIXELS_PER_MM + random.normal(0, 1.5, 2)
            strand = strand[random.integers(0, 3) : random.integers(9, 13)]
            value = lightness * (1.1 - 0.45 * offset**2) + random.normal(0, 17)
            for part, gain in ((strand[:3], 0.75), (strand[2:5], 0.92), (strand[4:], 1.06)):
                stroke(shade, part, value * gain, 2)
            stroke(coverage, strand, 255, 1)
    return cv2.GaussianBlur(shade / 255, (0, 0), 0.9), cv2.GaussianBlur(coverage / 255, (0, 0), 0.9)
