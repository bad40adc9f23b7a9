"""Hair pulled back into a bun."""

import numpy as np
from scipy.interpolate import CubicSpline

from playerface.rigging.default.hair import SKULL_CENTRE
from playerface.rigging.default.hairstyles.body import Body, outwards
from playerface.rigging.default.hairstyles.locks import Locks, ribbons, tapered, wander
from playerface.rigging.default.hairstyles.scalp import ROUNDED_HAIRLINE, Growth, inside, spread_roots, thickened
from playerface.rigging.default.hairstyles.style import Style
from playerface.rigging.head import MIRROR, Floats, smoothstep, unit

_TIE = np.array([0.0, 92.0, -131.0])
_THICKNESS, _RISE = 7.5, 24.0
_TENDRIL = CubicSpline(
    np.linspace(0, 1, 6), [(46, 65, -14), (62, 39, -6), (68, 12, -11), (72, -15, -17), (66, -43, -12), (67, -70, -18)]
)


def bun(body: Body, random: np.random.Generator) -> Style:
    growth = Growth(inside(ROUNDED_HAIRLINE), lambda points: _TIE - points, length=20, fade=9, contrast=0.27, tone=0.88)
    locks = [
        _pulled_back(body, growth, random, spread_roots(body, growth.depth, 3600, 2, 8), (6, 12), 0.1),
        _pulled_back(body, growth, random, spread_roots(body, growth.depth, 5200, -1, 4), (0.7, 1.8), 0),
        *_knot(body, random),
        _tendrils(body, random),
    ]
    return Style(thickened(body, growth.depth, 0.75 * _THICKNESS, _RISE), growth, locks)


def _pulled_back(
    body: Body, growth: Growth, random: np.random.Generator, roots: Floats, widths: tuple[float, float], arch: float
) -> Locks:
    count, rows = len(roots), 12
    along = np.linspace(0, 1, rows)[:, None] ** 1.35
    ends = _TIE + random.normal(0, 4, roots.shape)
    bearings = outwards(roots)[:, None] * (1 - along) + outwards(ends)[:, None] * along
    paths = body.on_skull(SKULL_CENTRE + bearings)
    depths = growth.depth(paths.reshape(-1, 3)).reshape(count, rows)
    slack = random.uniform(1.2, 4, (count, 1))
    lift = _THICKNESS * smoothstep(0, _RISE, depths) + slack * smoothstep(-0.06, 0.22, along.T) - 0.3
    paths = body.on_skull(paths, lift)[depths.min(1) > -2]
    breadth = tapered(random.uniform(*widths, len(paths)), rows, 0.05, 0.8)
    return ribbons(random, paths, outwards(paths), breadth, 0.85, arch)


def _knot(body: Body, random: np.random.Generator) -> list[Locks]:
    """Locks that wind round a ring, from under it and over the top into its middle."""
    axis = outwards(_TIE)
    frame = np.array([(1, 0, 0), np.cross(axis, (1, 0, 0)), axis])
    centre = body.on_skull(_TIE, 21.0)

    def ring(turn: Floats, roll: Floats, lift: Floats | float) -> tuple[Floats, Floats]:
        spoke = np.stack([np.cos(turn), np.sin(turn), 0 * turn], -1) @ frame
        normals = spoke * np.cos(roll)[..., None] + axis * np.sin(roll)[..., None]
        return centre + 19 * spoke + np.asarray(21 + lift)[..., None] * normals, normals

    turn, roll = np.meshgrid(np.linspace(0, 2 * np.pi, 15), np.linspace(-1.5, 2.7, 8))
    core = Locks(ring(turn, roll, -1.0)[0][None], turn[None] * 1.5, np.full((1, *turn.shape), 0.7))

    count, rows = 44, 12
    along = np.linspace(0, 1, rows)
    turn = np.linspace(0, 2 * np.pi, count)[:, None] + along * random.normal(1.9, 0.2, (count, 1))
    lift = random.uniform(0.5, 3.5, (count, 1)) + 1.5 * np.sin(5 * turn[:, :1]) + wander(random, count, rows) + 1
    paths, normals = ring(turn, np.broadcast_to(4.1 * along - 1.4, turn.shape), lift)
    return [core, ribbons(random, paths, normals, tapered(random.uniform(7, 14, count), rows, 0.8, 0.7))]


def _tendrils(body: Body, random: np.random.Generator) -> Locks:
    """Loose strands that fall from each temple."""
    count, rows = 14, 14
    along = np.linspace(0, 1, rows) * random.uniform(0.65, 1, (count, 1))
    paths = _TENDRIL(along) + random.normal(0, (1.6, 0, 2.5), (count, 1, 3)) * (0.4 + along[..., None])
    paths[:, 0] = body.on_skull(paths[:, 0], -0.5)
    normals = np.broadcast_to(unit(np.array([0.8, 0.0, 1.0])), paths.shape).copy()
    paths[::2] *= MIRROR
    normals[::2] *= MIRROR
    return ribbons(random, paths, normals, tapered(random.uniform(0.7, 2.4, count), rows, 0.8, 0.45), arch=0)
