"""Teeth, gums, tongue and the lining of the mouth."""

import numpy as np
from scipy.interpolate import CubicSpline

from playerface.rig.params import LIPS
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.patch import Patch, Region, carried_by, from_quads, grid_quads
from playerface.rigging.head import Floats, smoothstep, unit
from playerface_data.parts import Part

_ARCH = np.array([(0, 17.0), (8.5, 15.6), (16, 11), (21, 4), (24, -4), (26, -14), (27, -28)])  # x, z
_WIDTHS = {
    Region.UPPER_TEETH: (8.4, 6.6, 7.2, 6.6, 6.6, 9.5, 9),
    Region.LOWER_TEETH: (5.3, 5.7, 6.6, 6.8, 7, 10.5, 10),
}
_CROWN_HEIGHT, _GUM_HEIGHT = 9.8, 17.0
_GUMS = (0.72, 0.38, 0.39)


def teeth(human: MakeHuman, shapes: Floats, region: Region) -> Patch:
    """A band around the arch. Its UVs are the distances along the arch and from the biting edge."""
    upper = region == Region.UPPER_TEETH
    gaps = _gaps(region)
    half = np.interp(np.arange(len(gaps))[:, None] + [0, 0.2, 0.8], np.arange(len(gaps)), gaps).ravel()[:-2]
    along = np.r_[-half[:0:-1], half]
    in_gap = (np.arange(len(along)) % 3 == 0)[None]

    arch = np.r_[_ARCH[:0:-1] * (-1, 1), _ARCH]
    lengths = np.r_[0, np.linalg.norm(np.diff(arch, axis=0), axis=1).cumsum()]
    curve = CubicSpline(lengths - lengths[-1] / 2, arch)
    inwards = unit(curve(along, 1))[:, ::-1] * (1, -1)
    thickness = 2 + 6 * smoothstep(12, 35, np.abs(along))
    # Rows: behind the biting edge, the edge, the crown's bulge, the gum line, the top of the gum.
    height = np.array([1.0, 0, 4, _CROWN_HEIGHT, _GUM_HEIGHT])[:, None] + in_gap * np.c_[[0.7, 0.7, 0, 0, 0]]
    inset = np.c_[[0, 0.4, 0, 0.5, 1.5]] + np.c_[[1, 0, 0, 0, 0]] * thickness + in_gap * np.c_[[0, 0.4, 0.5, 0.2, 0]]
    x, z = (curve(along) + (inset + (0 if upper else 2.2))[..., None] * inwards).transpose(2, 0, 1)
    edge = (-67.6 if upper else -66.4) + 3 * smoothstep(5, 50, np.abs(along))
    points = np.stack([x, edge + height * (1 if upper else -0.9), z], -1).reshape(-1, 3)

    height[0] = -2
    uv = np.stack(np.broadcast_arrays(along, height), -1).reshape(-1, 2)
    quads = grid_quads(*height.shape)[:, :: 1 if upper else -1]
    guide = shapes[:, np.unique(human.groups["helper-upper-teeth" if upper else "helper-lower-teeth"].quads)]
    return from_quads(carried_by(points, guide), quads, uv[quads], region)


def tongue(human: MakeHuman, shapes: Floats) -> Patch:
    quads = human.groups["helper-tongue"].quads
    return from_quads(shapes, quads, shapes[0][quads][..., ::2], Region.TONGUE)


def paint_teeth(canvas: Canvas) -> None:
    along, height = np.abs(canvas.uv[:, 0]), canvas.uv[:, 1]
    gaps = _gaps(canvas.region)
    across = 2 * (np.interp(along, gaps, np.arange(len(gaps))) % 1) - 1
    canvas.cover(1.0, None, (0.97, 0.95, 0.89), 0.35)
    canvas.tint(smoothstep(3, 10, height), (0.97, 0.93, 0.85))
    canvas.shadow(smoothstep(0.75, 1, np.abs(across)), (0.78, 0.73, 0.68))
    gum_line = _CROWN_HEIGHT - 3.2 * np.abs(across) ** 2.5 - 2 * smoothstep(15, 40, along)
    canvas.cover(smoothstep(-0.4, 0.4, height - gum_line), None, _GUMS, 0.3)
    canvas.shadow(smoothstep(8, 46, along), (0.36, 0.3, 0.28))
    if canvas.region == Region.LOWER_TEETH:
        canvas.tint(np.ones_like(along), (0.88, 0.86, 0.85))
    canvas.label(slice(None), Part.MOUTH)


def paint_tongue(canvas: Canvas) -> None:
    x, _, z = canvas.positions.T
    canvas.cover(1.0, None, (0.66, 0.33, 0.34), 0.25)
    canvas.tint(0.25 * canvas.noise(1.2, 40) + np.exp(-np.square(x / 2)), (0.9, 0.86, 0.86))
    canvas.shadow(smoothstep(16, -30, z), (0.22, 0.17, 0.17))
    canvas.label(slice(None), Part.MOUTH)


def paint_lining(canvas: Canvas, from_lips: Floats) -> None:
    canvas.cover(1.0, LIPS, (0.6, 0.45, 0.45), 0.0)
    canvas.cover(smoothstep(0, 4, from_lips), None, (0.36, 0.14, 0.14), 0.0)
    canvas.shadow(smoothstep(2, 25, from_lips), (0.3, 0.28, 0.28))
    canvas.label(slice(None), Part.MOUTH)


def _gaps(region: Region) -> Floats:
    return np.r_[0, np.cumsum(_WIDTHS[region])]
