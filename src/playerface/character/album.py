"""A folder of photos going in, and contact sheets of them beside their characters coming out."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from playerface.character.file import SKIN_SUFFIX, photo_digest_in
from playerface.character.sitting import Sitting
from playerface.errors import PlayerfaceError
from playerface_data.pictures import as_pixels, contact_sheet
from playerface_data.sources.photo import Tree

_COLUMNS, _SIDE, _PER_SHEET = 8, 224, 40
_SIGNATURE = b"playerface contact sheet"


def photos_in(folder: Path) -> list[Path]:
    """At any depth, without the pictures that an earlier run left there."""
    photos = [picture for picture in Tree(folder).pictures if not _made_here(picture)]
    if not photos:
        raise PlayerfaceError(f"{folder}: holds no photo")
    return photos


class ContactSheets:
    def __init__(self, out: Path) -> None:
        names = (out / f"contact-sheet-{number}.jpg" for number in itertools.count(1))
        self.names: Iterator[Path] = (name for name in names if not name.exists() or _is_sheet(name))
        self.tiles: list[NDArray[np.uint8]] = []
        self.written: list[Path] = []

    def add(self, sitting: Sitting, portrait: Path) -> None:
        with Image.open(portrait) as picture:
            self.tiles += [as_pixels(sitting.image(_SIDE))[0], np.asarray(picture)]
        if len(self.tiles) == 2 * _PER_SHEET:
            self.flush()

    def flush(self) -> None:
        if self.tiles:
            self.written.append(next(self.names))
            contact_sheet(self.tiles, _COLUMNS, _SIDE).save(self.written[-1], quality=90, comment=_SIGNATURE)
            self.tiles = []


def _made_here(picture: Path) -> bool:
    if picture.suffix == ".png":
        stem = picture.name.removesuffix(SKIN_SUFFIX).removesuffix(".png")
        return photo_digest_in(picture.with_name(f"{stem}.json")) is not None
    return picture.name.startswith("contact-sheet-") and _is_sheet(picture)


def _is_sheet(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(256)
