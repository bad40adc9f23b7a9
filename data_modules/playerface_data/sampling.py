"""Which faces make up each batch. A batch depends only on the seed and its number, so a run resumes exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Draw(NamedTuple):
    store: int
    row: int
    seed: int = 0  # for its augmentation


class Stream:
    """An endless sequence of some rows of a store, shuffled anew on each pass."""

    def __init__(self, store: int, rows: NDArray[np.int64], per_batch: int, seed: Sequence[int]) -> None:
        self.store, self.rows, self.per_batch, self.seed = store, rows, per_batch, seed
        self._pass = -1
        self._draws = np.empty((0, 2), np.int64)

    def batch(self, number: int) -> list[Draw]:
        return [self._at(number * self.per_batch + offset) for offset in range(self.per_batch)]

    def _at(self, position: int) -> Draw:
        number, offset = divmod(position, len(self.rows))
        if number != self._pass:
            random = np.random.default_rng([*self.seed, number])
            self._draws = np.column_stack([random.permutation(self.rows), random.integers(2**62, size=len(self.rows))])
            self._pass = number
        return Draw(self.store, *self._draws[offset].tolist())


def apportion(total: int, shares: Sequence[float]) -> list[int]:
    """Whole numbers in proportion to the shares, each at least one, that add up to the total."""
    counts = np.ones(len(shares), int)
    for _ in range(total - len(shares)):
        counts[np.argmax(np.divide(shares, counts + 0.5))] += 1
    return counts.tolist()
