"""The bald bust that hair is laid on."""

import numpy as np
from numpy.polynomial.polynomial import polyvander2d
from scipy.spatial import KDTree

from playerface.rigging.default.bust import bust
from playerface.rigging.default.figure import figure_shapes
from playerface.rigging.default.hair import SKULL_CENTRE, depth_in_hair
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.patch import Patch, Region
from playerface.rigging.head import Floats, unit

_DEGREE = 6


class Body:
    def __init__(self, human: MakeHuman) -> None:
        whole = bust(human, figure_shapes(human))
        self.skin = Patch(whole.shapes[:1], whole.triangles, whole.uv, whole.regions)
        self.points, self.normals = self.skin.rest, self.skin.normals()
        on_head = whole.regions == Region.HEAD
        self.is_ear = np.zeros(len(self.points))
        self.is_ear[whole.triangles[on_head]] = human.is_ear(whole.uv[on_head].reshape(-1, 2)).reshape(-1, 3)
        outer = np.unique(whole.triangles[on_head | (whole.regions == Region.TORSO)])
        self.outer = outer[(self.is_ear[outer] == 0) & (self.normals[outer, 1] > -0.99)]  # without ears or underside
        self._tree = KDTree(self.points[self.outer])

        points = self.points[self.outer]
        skull = points[(depth_in_hair(points) > -25) | (points[:, 1] > 24)] - SKULL_CENTRE
        self._radius = np.linalg.lstsq(_terms(unit(skull)), np.linalg.norm(skull, axis=1), rcond=1e-5)[0]

    def on_skull(self, points: Floats, lift: Floats | float = 0.0) -> Floats:
        """Moves points to or from the skull's centre, until they are `lift` above a smooth fit of it."""
        directions = unit(points - SKULL_CENTRE)
        return SKULL_CENTRE + directions * np.asarray(_terms(directions) @ self._radius + lift)[..., None]

    def push(self, points: Floats, clearance: float) -> Floats:
        """The offsets that take points at least `clearance` off the skin."""
        nearest = self.outer[self._tree.query(points, 4)[1]]
        normals = self.normals[nearest]
        height = np.vecdot(points[..., None, :] - self.points[nearest], normals)
        return (np.maximum(clearance - height, 0)[..., None] * normals).mean(-2)


def outwards(points: Floats) -> Floats:
    return unit(points - SKULL_CENTRE)


def _terms(directions: Floats) -> Floats:
    """The skull is symmetric, so x is not needed."""
    return polyvander2d(directions[..., 1], directions[..., 2], (_DEGREE, _DEGREE))
