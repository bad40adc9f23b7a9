"""Locks of hair: arched ribbons that taper to a point."""

from dataclasses import dataclass

import numpy as np

from playerface.rigging.head import Floats, unit

SWATCHES = 12


@dataclass(frozen=True)
class Locks:
    """Grids of one shape. Rows run from root to tip."""

    points: Floats  # [N, rows, columns, 3]
    across: Floats  # [N, rows, columns]: the place among the strands, in swatches
    tone: Floats  # [N, rows, columns]: about 1, before shadows and sheen


def ribbons(
    random: np.random.Generator,
    paths: Floats,
    normals: Floats,
    widths: Floats,
    tone: Floats | float = 1.0,
    arch: float = 0.16,
) -> Locks:
    """Along `paths` [N, rows, 3], facing `normals`, with `widths` [N, rows]. Flat ones cost half as much."""
    sideways = unit(np.cross(np.gradient(paths, axis=1), normals))
    column = np.linspace(-0.5, 0.5, 3 if arch else 2)
    section = column[:, None] * sideways[:, :, None] - 2 * arch * np.abs(column)[:, None] * normals[:, :, None]
    points = paths[:, :, None] + widths[..., None, None] * section
    # A narrow lock shows fewer strands, or they would be finer than a pixel.
    span = np.clip(widths.max(1) / 16, 0.1, 0.96)[:, None, None]
    across = random.integers(SWATCHES, size=span.shape) + 0.5 + span * column
    tones = np.asarray(tone)[..., None] * random.normal(1, 0.07, span.shape) * (1 - 1.6 * arch * np.abs(column))
    return Locks(points, np.broadcast_to(across, points.shape[:-1]), np.broadcast_to(tones, points.shape[:-1]))


def tapered(widths: Floats, rows: int, root: float = 0.6, tip_from: float = 0.6) -> Floats:
    """[N, rows] from each lock's greatest width. `root` is a share of that, and `tip_from` of the length."""
    along = np.linspace(0, 1, rows)
    tip = 1 - np.clip((along - tip_from) / (1 - tip_from), 0, 1) ** 1.8
    return np.maximum(widths[:, None] * np.interp(along, (0, 0.2), (root, 1)) * tip, 0.25)


def wander(random: np.random.Generator, count: int, rows: int, turns: float = 1.0) -> Floats:
    """[count, rows]: smooth noise within -1..1 that swings about `turns` times along a lock."""
    pace, phase = random.uniform(0.5, 1.5, (count, 1)), random.uniform(size=(count, 1))
    return np.sin(2 * np.pi * (turns * pace * np.linspace(0, 1, rows) + phase))
