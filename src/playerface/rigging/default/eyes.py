"""The eyeballs."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from playerface.rig.arkit import ARKIT_NAMES
from playerface.rig.params import IRIS, SKIN
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.patch import Patch, Region, carried_by, from_quads, grid_quads
from playerface.rigging.head import MIRROR, Bools, Floats, smoothstep
from playerface_data.parts import Part

_CENTRE, _RADIUS = np.array([30.4, -0.3, -1.0]), 14.0
_IRIS_CENTRE, _IRIS_RADIUS, _PUPIL_RADIUS = np.array([31.2, -0.1]), 5.9, 1.9
# Degrees about x, y and z, for the left eye.
_LOOKS = {"Up": (-13, 0, 0), "Down": (17, 0, 0), "Out": (0, 25, 0), "In": (0, -25, 0)}


def eyeball(human: MakeHuman, shapes: Floats, region: Region) -> Patch:
    """The front of a sphere, as a square grid bent into a disc: a pole would pinch the highlight."""
    side, name = (1, "helper-l-eye") if region == Region.LEFT_EYE else (-1, "helper-r-eye")
    v, u = np.mgrid[-1:1:13j, -1:1:13j].reshape(2, -1)
    disc = np.c_[u * np.sqrt(1 - v**2 / 2), v * np.sqrt(1 - u**2 / 2)]
    angle = np.radians(100) * np.linalg.norm(disc, axis=1, keepdims=True)
    sphere = np.c_[disc * np.radians(100) * np.sinc(angle / np.pi), np.cos(angle)]
    points = _CENTRE * (side, 1, 1) + _RADIUS * sphere
    quads = grid_quads(13, 13)
    guide = shapes[:, np.unique(human.groups[name].quads)]
    return from_quads(carried_by(points, guide), quads, np.arcsinh(2 * disc)[quads], region)


def with_turning_eyes(arkit: Floats, rest: Floats, is_eyeball: Bools) -> Floats:
    """ARKit's shapes, with each look a turn about the eyeball's centre. MakeHuman's slide it by up to 2 mm."""
    shapes = arkit.copy()
    for side, mirror in (("Left", np.ones(3)), ("Right", MIRROR)):
        own = is_eyeball & (rest[:, 0] * mirror[0] > 0)
        radii = rest[own] * mirror - _CENTRE
        for way, angles in _LOOKS.items():
            turned = Rotation.from_rotvec(angles, degrees=True).apply(radii)
            shapes[ARKIT_NAMES.index(f"eyeLook{way}{side}"), own] = (turned - radii) * mirror
    return shapes


def paint_eyeball(canvas: Canvas, lid_margins: Floats) -> None:
    is_left = canvas.region == Region.LEFT_EYE
    x, y = (canvas.positions[:, :2] - _IRIS_CENTRE * (1 if is_left else -1, 1)).T
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    canvas.label(slice(None), Part.LEFT_EYE if is_left else Part.RIGHT_EYE)
    canvas.cover(1.0, None, (0.90, 0.885, 0.87), 0.1)
    canvas.cover(0.16, SKIN, (1, 1.1, 1.15), 0.1)  # a photo that shows the skin darker shows the whites darker too
    canvas.tint(smoothstep(7, 13, np.abs(x)) * (1 + 0.2 * canvas.noise((2, 0.5, 2), 20)), (0.95, 0.82, 0.80))

    random = np.random.default_rng(21)
    fibres = sum(np.sin(k * angle + random.uniform(0, 7) + random.normal() * radius / 3) for k in range(11, 60, 4))
    # Light from above passes through the cornea and lands on the lower iris.
    glow = smoothstep(2, -4, y) * smoothstep(1.5, 3.5, radius)
    iris = (0.9 + 0.06 * fibres + 0.5 * glow)[:, None] * np.ones(3)
    iris *= 1 + smoothstep(3.6, 2.2, radius)[:, None] * np.array([0.12, -0.04, -0.2])
    iris *= 1 - 0.6 * smoothstep(_IRIS_RADIUS - 1.3, _IRIS_RADIUS - 0.2, radius)[:, None]
    iris *= 0.08 + 0.92 * smoothstep(_PUPIL_RADIUS - 0.2, _PUPIL_RADIUS + 0.25, radius)[:, None]
    canvas.cover(smoothstep(_IRIS_RADIUS + 0.35, _IRIS_RADIUS - 0.25, radius), IRIS, iris, 0.0)

    to_lids = KDTree(lid_margins[:, :2]).query(canvas.positions[:, :2])[0]
    canvas.shadow(smoothstep(-3, 4.5, y + 0.022 * x**2), (0.62, 0.59, 0.59))
    canvas.shadow(smoothstep(1.6, 0, to_lids), (0.88, 0.8, 0.79))
    canvas.cover(0.9 * smoothstep(0.95, 0.45, np.hypot(x + 1.6, y - 1.4)), None, (1.1, 1.1, 1.1), 0.0)


def paint_sockets(canvas: Canvas) -> None:
    canvas.label(canvas.positions[:, 0] < 0, Part.RIGHT_EYE)
    canvas.label(canvas.positions[:, 0] >= 0, Part.LEFT_EYE)
    canvas.cover(1.0, SKIN, (0.85, 0.66, 0.68), 0.1)
