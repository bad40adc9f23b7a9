"""Painting on the head. Painters work from each texel's place in space, so no seam of the UVs shows."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from playerface.rig.params import COLOUR_NAMES
from playerface.rig.surface import DETAIL, GLOSS, MASKS
from playerface.rigging.default.patch import Region
from playerface.rigging.head import Floats, Ints
from playerface_data.parts import Part

Rgb = tuple[float, float, float]


@dataclass
class Canvas:
    """The N texels of one region."""

    region: Region
    positions: Floats  # [N, 3]
    uv: Floats  # [N, 2], the patch's own, from before the atlas
    openness: Floats  # [N]: the share of the light that arrives, 0..1

    def __post_init__(self) -> None:
        self.layers = np.zeros((len(self.uv), DETAIL.stop), np.float32)
        self.labels: Ints = np.zeros(len(self.uv), np.uint8)

    def cover(self, amount: Floats | float, colour: int | None, detail: Rgb | Floats, gloss: Floats | float) -> None:
        """Lays on one of the character's colours times `detail`, or with no colour `detail` itself."""
        paint = np.empty_like(self.layers)
        paint[:, MASKS] = np.arange(len(COLOUR_NAMES)) == colour
        paint[:, GLOSS] = np.reshape(gloss, (-1, 1))
        paint[:, DETAIL] = detail
        self.layers += np.reshape(amount, (-1, 1)) * (paint - self.layers)

    def tint(self, amount: Floats, factor: Rgb) -> None:
        self.layers[:, DETAIL] *= 1 + amount[:, None] * (np.array(factor) - 1)

    def shadow(self, amount: Floats, factor: Rgb) -> None:
        """A tint that also puts out the highlight."""
        self.tint(amount, factor)
        self.layers[:, GLOSS] *= np.clip(1 - amount[:, None], 0, 1) ** 2

    def label(self, where: np.ndarray | slice, part: Part) -> None:
        self.labels[where] = part

    def spot(self, centre: Rgb, radii: Rgb) -> Floats:
        """A Gaussian blob on both sides of the face."""
        folded = np.c_[np.abs(self.positions[:, 0]), self.positions[:, 1:]]
        return np.exp(-np.square((folded - centre) / radii).sum(-1))

    def noise(self, size: float | Rgb, seed: int) -> Floats:
        """Smooth noise of about unit deviation, with features of `size` millimetres."""
        lattice = np.random.default_rng(seed).normal(size=(64, 64, 64))
        cell, within = np.divmod(self.positions / size + 0.37, 1)
        return 1.5 * map_coordinates(lattice, (cell + within**2 * (3 - 2 * within)).T, order=1, mode="grid-wrap")


def sample(picture: np.ndarray, points: Floats) -> Floats:
    """Bilinear samples of a grey picture at [N, 2] (column, row) points."""
    return map_coordinates(picture.astype(np.float32), points.T[::-1], order=1, mode="nearest")
