"""Splits that share no person."""

import hashlib
from collections.abc import Sequence

from playerface_data.store import Split

HELD_OUT_SHARE = 0.05  # for validation, and again for test


def assign_splits(people: Sequence[str], official: Sequence[Split | None]) -> list[Split]:
    """One split per photo. Official splits hold, except that a person found in several goes to the most held-out."""
    split_of: dict[str, Split] = {}
    for person, split in zip(people, official, strict=True):
        if split is not None:
            split_of[person] = max(split, split_of.get(person, split))
    # People without an official split are for training, less those who fill a held-out split that the source lacks.
    missing = [split for split in (Split.VALIDATION, Split.TEST) if split not in split_of.values()]
    free = sorted(set(people) - split_of.keys(), key=_shuffled)
    held_out = max(1, round(HELD_OUT_SHARE * len(free)))
    for split in missing:
        if len(free) > held_out:
            split_of.update(dict.fromkeys(free[:held_out], split))
            free = free[held_out:]
    return [split_of.get(person, Split.TRAIN) for person in people]


def _shuffled(person: str) -> bytes:
    return hashlib.sha256(person.encode(errors="backslashreplace")).digest()
