"""Verification sets: LFW's `pairs.txt`, and insightface's `.bin` files."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playerface_data.errors import DataError
from playerface_data.sources.photo import Tree, read_rows

FOLDS = 10


class PairSet(NamedTuple):
    name: str
    pictures: list[Path] | list[bytes]  # each once
    pairs: NDArray[np.int64]  # [P, 2] into the pictures
    same: NDArray[np.bool_]  # [P]


def read_pair_sets(path: Path) -> list[PairSet]:
    """A `.bin` file, a folder of them, or a folder with `pairs.txt` and LFW's pictures at any depth."""
    if path.is_file():
        return [_from_listing(path, Tree(path.parent)) if path.suffix.lower() == ".txt" else _from_bin(path)]
    tree = Tree(path)
    if listing := tree.find("pairs.txt"):
        return [_from_listing(listing, tree)]
    if bins := sorted(path.glob("[!.]*.bin")):
        return [_from_bin(file) for file in bins]
    raise DataError(f"{path}: holds neither pairs.txt nor a .bin file")


def _from_listing(path: Path, tree: Tree) -> PairSet:
    by_name, pictures, same = {picture.stem: picture for picture in tree.pictures}, [], []
    for number, row in enumerate(read_rows(path)):
        if number == 0 and all(map(str.isdecimal, row)):
            continue  # the counts of folds and pairs
        sides = [row[:2], row[::2]] if len(row) == 3 else [row[:2], row[2:]]
        if len(row) not in (3, 4) or not all(index.isdecimal() for _, index in sides):
            raise DataError(f"{path}: {' '.join(row)[:60]!r} is neither `name n n` nor `name n name n`")
        for name in (f"{person}_{int(index):04}" for person, index in sides):
            if name not in by_name:
                raise DataError(f"{path}: names {name}, which is not under {tree.root}")
            pictures.append(by_name[name])
        same.append(len(row) == 3)
    return _pair_set(path, tree.root.resolve().name, pictures, same)


def _from_bin(path: Path) -> PairSet:
    try:
        with path.open("rb") as file:
            pictures, same = _DataOnly(file, encoding="bytes").load()
        if not all(isinstance(picture, bytes | bytearray) for picture in pictures):
            raise TypeError("its pictures are not encoded files")
        return _pair_set(path, path.stem, [bytes(picture) for picture in pictures], [bool(flag) for flag in same])
    except (pickle.UnpicklingError, EOFError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise DataError(f"{path}: not a verification set ({error})") from error


def _pair_set(path: Path, name: str, pictures: list[Any], same: list[bool]) -> PairSet:
    if len(pictures) != 2 * len(same) or len(same) < FOLDS:
        raise DataError(f"{path}: has {len(pictures)} pictures for {len(same)} pairs; it needs {FOLDS} pairs or more")
    places = {picture: place for place, picture in enumerate(dict.fromkeys(pictures))}
    return PairSet(name, [*places], np.reshape([places[picture] for picture in pictures], (-1, 2)), np.array(same))


class _ArrayBytes(bytearray):
    """Stands in for a NumPy array or its type, and keeps only the raw bytes."""

    def __init__(self, *_: Any) -> None:
        super().__init__()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if isinstance(state[-1], bytes):
            self[:] = state[-1]


class _DataOnly(pickle.Unpickler):
    """A pickle runs code by naming it. The few names that these files use get stand-ins, and the rest are refused."""

    def find_class(self, module: str, name: str) -> Any:
        match module.partition(".")[0], name:
            case "numpy", "_reconstruct" | "ndarray" | "dtype":
                return _ArrayBytes
            case "numpy", "_frombuffer":
                return lambda content, *_: bytes(memoryview(content))
            case "numpy", "scalar":
                return lambda _, content: any(content)
            case "_codecs", "encode":
                return lambda text, _: str.encode(text, "latin1")
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
