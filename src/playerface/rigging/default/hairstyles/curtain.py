"""Hanging hair: a smooth sheet through guide strands, covered with locks."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter, map_coordinates

from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.default.hairstyles.locks import SWATCHES, Locks, ribbons, tapered, wander
from playerface.rigging.head import Floats, smoothstep, unit

_ACROSS, _ALONG = 48, 96
_CLEARANCE = 7.0
_SHEEN_HEIGHT = -25.0


@dataclass(frozen=True)
class Curtain:
    points: Floats  # [across, along, 3]. Seen from outside with the roots at the top, across runs to the left.

    @classmethod
    def through(cls, body: Body, guides: Floats) -> "Curtain":
        """`guides` [strands, points, 4] hold places and, for those on the skull, their heights above it."""
        for axis, count in enumerate((_ACROSS, _ALONG)):
            guides = CubicSpline(np.linspace(0, 1, guides.shape[axis]), guides, axis, "natural")(
                np.linspace(0, 1, count)
            )
        points, lift = guides[..., :3], guides[..., 3]
        y = points[..., 1:2]
        points = points + smoothstep(-10, 45, y) * (body.on_skull(points, lift) - points)
        for _ in range(3):
            points += gaussian_filter(smoothstep(-100, -135, y) * body.push(points, _CLEARANCE), (2, 3, 0))
        return cls(points)

    @property
    def normals(self) -> Floats:
        return unit(gaussian_filter(unit(np.cross(*np.gradient(self.points, axis=(0, 1)))), (1.5, 1.5, 0)))

    def at(self, across: Floats, along: Floats) -> tuple[Floats, Floats]:
        """Points and normals at places within 0..1."""
        places = np.broadcast_arrays(across * (_ACROSS - 1), along * (_ALONG - 1))
        channels = np.moveaxis(np.concatenate([self.points, self.normals], -1), -1, 0)
        values = np.stack([map_coordinates(channel, places, order=1, mode="nearest") for channel in channels], -1)
        return values[..., :3], unit(values[..., 3:])

    def lining(self, rows: int, columns: int, length: float) -> Locks:
        """The opaque sheet under the locks."""
        across, along = np.meshgrid(np.linspace(0, 1, columns), length * _spacing(rows))
        points, normals = self.at(across, along)
        return Locks((points - normals)[None], 0.7 * SWATCHES * across[None], np.full((1, rows, columns), 0.85))

    def locks(
        self,
        random: np.random.Generator,
        count: int,
        rows: int,
        widths: tuple[float, float],
        lifts: tuple[float, float],
        shortest: float,
        stray: float,
        arch: float = 0.11,
    ) -> Locks:
        """`shortest` is a share of the whole length, and `stray` how far a lock leaves its line."""
        # Rows stay level over the crown. Staggered, the locks' chords would cut through each other in patches.
        along = _spacing(rows) - random.uniform(0, 1 - shortest, (count, 1)) * _spacing(rows) ** 4
        across = (np.arange(count)[:, None] + random.uniform(size=(count, 1))) / count
        paths, normals = self.at(across, along)
        sideways = unit(np.cross(np.gradient(paths, axis=1), normals))
        lift = random.uniform(*lifts, (count, 1)) * (1 + 0.3 * wander(random, count, rows, 0.8))
        lift *= smoothstep(0, 0.1, along) * (0.4 + 0.9 * along**0.75)
        drift = stray * wander(random, count, rows) * smoothstep(0, 0.7, along)
        paths = paths + lift[..., None] * normals + drift[..., None] * sideways
        breadth = tapered(random.uniform(*widths, count), rows, 0.45, shortest - 0.14)
        # Dark roots, and a second band of sheen where the hair turns to hang.
        sheen = np.exp(-np.square((paths[..., 1] - random.normal(_SHEEN_HEIGHT, 12, (count, 1))) / 24))
        tone = np.interp(along, (0, 0.12, 1), (0.74, 0.97, 1.14)) + 0.22 * sheen
        return ribbons(random, paths, normals, breadth, tone, arch)


def _spacing(rows: int) -> Floats:
    """The guides' points are closest at the roots; this evens the rows out a little."""
    steps = np.linspace(0, 1, rows)
    return steps + 0.1 * steps * (1 - steps)
