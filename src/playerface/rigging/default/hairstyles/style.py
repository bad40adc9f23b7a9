"""What a hairstyle is made of."""

from dataclasses import dataclass, field

import numpy as np

from playerface.rigging.default.hairstyles.locks import Locks
from playerface.rigging.default.hairstyles.scalp import Growth
from playerface.rigging.head import Floats


@dataclass(frozen=True)
class Style:
    skin: Floats  # [V, 3]: the body's vertices as this style wants them
    growth: Growth | None = None
    locks: list[Locks] = field(default_factory=list)

    @property
    def grids(self) -> list[list[int]]:
        return [list(locks.tone.shape) for locks in self.locks]

    @property
    def points(self) -> Floats:
        """[N, 3]: the vertices of all its locks."""
        return np.concatenate([np.zeros((0, 3)), *(locks.points.reshape(-1, 3) for locks in self.locks)])

    @property
    def across(self) -> Floats:
        return np.concatenate([np.zeros(0), *(locks.across.ravel() for locks in self.locks)])
