"""People with a smiling and a calm photo each, for measuring likeness and neutrality."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playerface.errors import PhotoError, PlayerfaceError
from playerface.perception.photo import read_photo
from playerface_data.neutral_pool import is_calm, measure_cues
from playerface_data.sources.photo import Tree, read_text
from playerface_data.store import MANIFEST, UNKNOWN, Split, Store

Picture = Callable[[], NDArray[np.uint8]]
_CLEAR_SMILE, _MOST_TURN, _LARGEST_GROUPING = 0.2, 0.2, 8


class Person(NamedTuple):
    name: str
    smiling: Picture
    calm: Picture  # from the same side
    gallery: Picture  # calm, from the front
    groups: list[str]


def read_people(source: Path, view: str = "front", most: int = 100) -> list[Person]:
    """`source` is a folder in the London set's layout, or a store, whose test split is used."""
    people = _from_store(Store(source)) if (source / MANIFEST).is_file() else _from_folders(source, view)
    if min(len(people), most) < 2:
        raise PlayerfaceError(f"{source}: at least two people with a smiling and a calm photo are needed")
    return people[:most]


def _from_folders(root: Path, view: str) -> list[Person]:
    """`smiling_VIEW/` and `neutral_VIEW/`, in which a file's name up to its first underscore is the person."""
    folders = (Tree(root / name).pictures for name in (f"smiling_{view}", f"neutral_{view}", "neutral_front"))
    albums = [{path.stem.partition("_")[0]: path for path in paths} for paths in folders]
    groups = _read_groups(root / "people.csv") if (root / "people.csv").is_file() else {}
    people = []
    for name in sorted(set.intersection(*map(set, albums))):
        smiling, calm, gallery = (partial(_read, album[name]) for album in albums)
        people.append(Person(name, smiling, calm, gallery, groups.get(name.lstrip("0"), [])))
    return people


def _read(path: Path) -> NDArray[np.uint8]:
    try:
        return read_photo(path)
    except PhotoError as error:
        raise PlayerfaceError(f"{path}: {error}") from error


def _read_groups(path: Path) -> dict[str, list[str]]:
    """By the first column, less the zeros that a spreadsheet drops. Columns with few values group people."""
    lines = read_text(path).replace("\xa0", " ").splitlines() or [""]
    separator = max(",;\t", key=lines[0].count)
    table = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator))
    header, *rows = [row for row in table if any(row)] or [[]]
    if any(len(row) != len(header) for row in rows):
        raise PlayerfaceError(f"{path}: each line needs as many cells as the first")
    columns = [column for column in range(1, len(header)) if len({row[column] for row in rows}) <= _LARGEST_GROUPING]
    return {
        row[0].lstrip("0"): [f"{header[column]}={row[column]}" for column in columns if row[column]] for row in rows
    }


def _from_store(store: Store) -> list[Person]:
    rows = store.rows(Split.TEST)
    labels = store.labels[rows]
    cues, calm = measure_cues(labels["landmarks"]), is_calm(labels)
    smiling = (cues.smile > _CLEAR_SMILE) & (cues.turn < _MOST_TURN)
    people = []
    for person in np.setdiff1d(np.intersect1d(labels["person"][calm], labels["person"][smiling]), UNKNOWN):
        own = labels["person"] == person
        first, second = (partial(np.array, store.images[rows[own & kind][0]]) for kind in (smiling, calm))
        people.append(Person(str(person), first, second, second, []))
    return people
