"""Which faces make up each batch. A batch depends only on the seed and its number, so a run resumes exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playerface_data.store import UNKNOWN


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


class Companions:
    """Finds another photo of the same person, or failing that the same photo under another augmentation."""

    def __init__(self, people: NDArray[np.int32], rows: NDArray[np.int64]) -> None:
        self.people = people
        self.rows = rows[np.argsort(people[rows], kind="stable")]
        self.sorted_people = people[self.rows]

    def of(self, draw: Draw) -> Draw:
        person, seed = self.people[draw.row], draw.seed + 1
        album = self.rows[slice(*np.searchsorted(self.sorted_people, (person, person + 1)))]
        others = album[album != draw.row] if person != UNKNOWN else []
        return Draw(draw.store, int(others[seed % len(others)]) if len(others) else draw.row, seed)


def apportion(total: int, shares: Sequence[float]) -> list[int]:
    """Whole numbers in proportion to the shares, each at least one, that add up to the total."""
    counts = np.ones(len(shares), int)
    for _ in range(total - len(shares)):
        counts[np.argmax(np.divide(shares, counts + 0.5))] += 1
    return counts.tolist()
