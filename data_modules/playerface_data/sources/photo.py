"""What a source says about one photo, and the plumbing that all sources share."""

import csv
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playerface_data.errors import DataError
from playerface_data.store import UNKNOWN, Split

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".webp", ".avif", ".heic", ".heif", ".bmp", ".tif",
                    ".tiff"}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Photo:
    path: Path
    person: str | None = None
    split: Split | None = None
    smiling: int = UNKNOWN
    mouth_open: int = UNKNOWN
    # Labels are read only when the photo's turn comes. Parts may have another resolution than the photo.
    read_parts: Callable[[], NDArray[np.uint8]] | None = None
    read_landmarks: Callable[[], NDArray[np.float32]] | None = None  # [68, 2] in pixels from the top left corner


class Tree:
    """The files under a folder, listed once. Hidden files, such as macOS's `._` companions, are left out."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise DataError(f"{root}: no such folder")
        self.root = root
        self.pictures: list[Path] = []
        self._others: dict[str, Path] = {}
        visited = set()
        for folder, folders, names in os.walk(root, followlinks=True):
            visited.add(Path(folder).resolve())
            folders[:] = sorted(
                name for name in folders if not name.startswith(".") and Path(folder, name).resolve() not in visited
            )
            for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                if path.suffix.lower() in PICTURE_SUFFIXES:
                    self.pictures.append(path)
                else:
                    self._others.setdefault(path.name.lower(), path)

    def find(self, *names: str) -> Path | None:
        """The first of these files, other than pictures, at any depth."""
        return next((self._others[name.lower()] for name in names if name.lower() in self._others), None)

    def pictures_in(self, *folder_names: str) -> list[Path]:
        """Pictures directly inside a folder with one of these names."""
        return [path for path in self.pictures if path.parent.name in folder_names]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_rows(path: Path) -> list[list[str]]:
    """A listing whose cells are separated by spaces, tabs, commas or semicolons."""
    lines = read_text(path).translate(str.maketrans(",;\t\xa0", "    ")).splitlines()
    rows = ([cell for cell in row if cell] for row in csv.reader(lines, delimiter=" ", skipinitialspace=True))
    return [row for row in rows if row]
