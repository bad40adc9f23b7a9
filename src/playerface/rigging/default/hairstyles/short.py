"""The short styles."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial import KDTree

from playerface.rigging.default.hair import HAIRLINE
from playerface.rigging.default.hairstyles.body import Body, outwards
from playerface.rigging.default.hairstyles.locks import Locks, ribbons, tapered
from playerface.rigging.default.hairstyles.scalp import (
    ROUNDED_HAIRLINE,
    Growth,
    combed,
    inside,
    spread_roots,
    thickened,
)
from playerface.rigging.default.hairstyles.style import Style
from playerface.rigging.head import Floats, smoothstep, unit

_WHORL = np.array([-12.0, 96.0, -122.0])
_BALD_PATCH = PchipInterpolator((0, 40, 52, 62, 80, 120, 180), (0, 20, 46, 62, 70, 70, 54))


def bald(body: Body, random: np.random.Generator) -> Style:
    return Style(body.points)


def buzz(body: Body, random: np.random.Generator) -> Style:
    depth = inside(HAIRLINE)

    def faded(points: Floats) -> Floats:
        """The sides are clipped closer."""
        return depth(points) * (0.45 + 0.55 * smoothstep(10, 55, points[:, 1]))

    growth = Growth(faded, _from_whorl, length=2.6, fade=8, cover=0.8, contrast=0.2, unruliness=0.3, tone=0.85)
    return Style(thickened(body, depth, 2.0, 10), growth)


def receding(body: Body, random: np.random.Generator) -> Style:
    def depth(points: Floats) -> Floats:
        x, y, z = points.T
        below_patch = _BALD_PATCH(np.degrees(np.arctan2(np.abs(x), z + 70))) - y
        return np.minimum(inside(HAIRLINE)(points), 0.5 * below_patch)

    def flow(points: Floats) -> Floats:
        return np.broadcast_to([0.0, -1.0, -0.7], points.shape)

    growth = Growth(depth, flow, length=12, fade=9, cover=0.95, contrast=0.24, unruliness=0.16, tone=1.02)
    return Style(thickened(body, depth, 5.5, 14), growth)


def crop(body: Body, random: np.random.Generator) -> Style:
    growth = Growth(inside(HAIRLINE), _from_whorl, length=11, fade=7, unruliness=0.14, tone=1.05)
    tufts = [_tufts(body, growth, random, 950, (6, 11), 0.09), _tufts(body, growth, random, 950, (1.2, 3), 0)]
    return Style(thickened(body, growth.depth, _crop_thickness(body.points), 18), growth, tufts)


def curls(body: Body, random: np.random.Generator) -> Style:
    depth, over = inside(ROUNDED_HAIRLINE), 28

    def volume(points: Floats) -> Floats:
        return 7 + 20 * smoothstep(-50, 100, points[:, 1])

    # The hair rises steeply from its edge, so that part needs more.
    roots = np.r_[spread_roots(body, depth, 1900, 3), spread_roots(body, depth, 1700, 1, 20)]
    roots = body.on_skull(roots + random.normal(0, 1.3, roots.shape))
    grown = smoothstep(0, over, depth(roots))
    centres = body.on_skull(roots, volume(roots) * grown + random.uniform(0.8, 2.5 + 2 * grown))
    # Each curl is most of a turn of a coil, whose axis leans away from upright.
    raised = thickened(body, depth, volume(body.points), over)
    normals = body.skin.normals(raised)[KDTree(raised).query(centres)[1]]
    axes = unit(normals + random.normal(0, 0.3, roots.shape))
    first = unit(np.cross(axes, random.normal(size=roots.shape)))
    angles = np.linspace(0, 5.2, 6)[:, None]
    spokes = first[:, None] * np.cos(angles) + np.cross(axes, first)[:, None] * np.sin(angles)
    radii = random.uniform(2.8, 4.6, len(roots)) * (0.7 + 0.35 * grown)
    paths = centres[:, None] + radii[:, None, None] * (spokes + 0.15 * (angles - 1) * axes[:, None])
    widths = np.outer(radii, (0.4, 0.8, 0.9, 0.9, 0.7, 0.15))
    coils = ribbons(random, paths, unit(axes[:, None] + 0.6 * spokes), widths, 1.15, arch=0)
    growth = Growth(depth, _from_whorl, length=8, fade=5, contrast=0.28, unruliness=3, curl=4.5, tone=0.98)
    return Style(raised, growth, [coils])


def _from_whorl(points: Floats) -> Floats:
    _, y, z = points.T
    sweep = 0.55 * smoothstep(-70, 0, z) * smoothstep(35, 65, y)
    return unit(points - _WHORL) + np.c_[sweep, -1.3 * smoothstep(75, 25, y), 0 * y]


def _crop_thickness(points: Floats) -> Floats:
    return 3 + 7 * smoothstep(0, 85, points[..., 1])


def _tufts(
    body: Body, growth: Growth, random: np.random.Generator, density: int, widths: tuple[float, float], arch: float
) -> Locks:
    rows = 6
    roots = spread_roots(body, growth.depth, density, 4)
    roots = body.on_skull(roots + random.normal(0, 2, roots.shape))
    count, on_top, along = len(roots), smoothstep(25, 75, roots[:, 1]), np.linspace(0, 1, rows)
    # Neighbours lean the same way, as slept-on hair does.
    lean = 0.3 * np.sin(roots[:, 0] / 13 + roots[:, 2] / 23) + random.normal(0, 0.15, count)
    twists = ((0.4 + 0.6 * on_top) * lean)[:, None] * np.linspace(0.2, 1.7, rows - 1)
    paths = combed(body, growth.flow, roots, (19 + 25 * on_top) * random.uniform(0.8, 1.2, count), twists)
    depths = growth.depth(paths.reshape(-1, 3)).reshape(count, rows)
    rise = (1.5 + on_top * random.uniform(2, 7, count))[:, None] * np.sin(along * random.uniform(1.5, 2.6, (count, 1)))
    lift = (
        _crop_thickness(paths) * smoothstep(0, 18, depths)
        + rise * (0.4 + 0.6 * smoothstep(-8, 12, depths))
        + 0.2 * along
        - 0.2
    )
    # Only the fringe may leave the scalp.
    in_fringe = (paths[:, -1, 2] > -22) & (paths[:, -1, 1] > 40)
    kept = (depths.min(1) > 0) | in_fringe
    paths = body.on_skull(paths, lift)[kept]
    breadth = tapered((random.uniform(*widths, count) * (0.6 + 0.4 * on_top))[kept], rows, 0.6, 0.3)
    return ribbons(random, paths, outwards(paths), breadth, 0.95 + 0.1 * along, arch)
