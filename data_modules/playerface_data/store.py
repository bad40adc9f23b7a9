"""The prepared store: a folder of append-only columns, memory-mapped for reading.

`store.json` records how many bytes of each file are committed, so an interrupted preparation continues from its
last whole chunk.
"""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playerface_data import landmarks
from playerface_data.errors import DataError

FORMAT_VERSION = 1
MANIFEST = "store.json"
NAMES = "names.csv"
REJECTED = "rejected.csv"
UNKNOWN = -1


class Split(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


# `person`, `smiling` and `mouth_open` are UNKNOWN where the source does not say.
LABELS = np.dtype(
    [("landmarks", "<f4", (landmarks.COUNT, 2)), ("person", "<i4"), ("split", "i1"), ("smiling", "i1"),
     ("mouth_open", "i1")]
)  # fmt: skip


class Face(NamedTuple):
    name: str
    image: NDArray[np.uint8]  # [S, S, 3] RGB in the aligned frame
    landmarks: NDArray[np.float32]
    person: int
    split: Split
    smiling: int = UNKNOWN
    mouth_open: int = UNKNOWN
    parts: NDArray[np.uint8] | None = None  # [S, S]
    sliders: NDArray[np.float32] | None = None  # the identity that a rendered face was made from


class Rejection(NamedTuple):
    name: str
    reason: str


@dataclass
class Manifest:
    size: int
    recipe: dict[str, Any]  # source and settings; a store is never continued under others
    format_version: int = FORMAT_VERSION
    faces: int = 0
    rejected: int = 0
    complete: bool = False
    committed_bytes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path) -> "Manifest":
        path = root / MANIFEST
        if not path.is_file():
            raise DataError(f"{root}: not a prepared store; make one with `playerface prepare SOURCE --out STORE`")
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise DataError(f"{root}: store format {fields['format_version']} needs a newer playerface")
            return cls(**fields)
        except (ValueError, TypeError, KeyError) as error:
            raise DataError(f"{path}: damaged ({error})") from error

    def write(self, root: Path) -> None:
        partial = root / f"{MANIFEST}.partial"
        partial.write_text(json.dumps(asdict(self), indent=1))
        partial.replace(root / MANIFEST)


class StoreWriter:
    def __init__(self, root: Path, size: int, recipe: dict[str, Any]) -> None:
        if not 32 <= size <= 1024:
            raise DataError("size: must be from 32 to 1024 pixels")
        self.root = root
        if (root / MANIFEST).exists():
            self.manifest = Manifest.read(root)
            before, now = {"size": self.manifest.size, **self.manifest.recipe}, {"size": size, **recipe}
            if changed := [key for key in now if before.get(key) != now[key]]:
                raise DataError(f"{root}: was prepared with other {' and '.join(changed)}; delete it or choose another")
        elif root.exists() and (root.is_file() or any(root.iterdir())):
            raise DataError(f"{root}: exists and is not a store; choose a new folder")
        else:
            root.mkdir(parents=True, exist_ok=True)
            self.manifest = Manifest(size, recipe)
            self.manifest.write(root)

    @property
    def done(self) -> int:
        return self.manifest.faces + self.manifest.rejected

    def append(self, results: Sequence[Face | Rejection]) -> None:
        faces = [result for result in results if isinstance(result, Face)]
        rejections = [result for result in results if isinstance(result, Rejection)]
        labels = [(face.landmarks, face.person, face.split, face.smiling, face.mouth_open) for face in faces]
        additions = {
            "images.bin": b"".join(face.image.tobytes() for face in faces),
            "labels.bin": np.array(labels, LABELS).tobytes(),
            "parts.bin": b"".join(face.parts.tobytes() for face in faces if face.parts is not None),
            "sliders.bin": b"".join(face.sliders.tobytes() for face in faces if face.sliders is not None),
            NAMES: _as_csv([(face.name,) for face in faces]),
            REJECTED: _as_csv(rejections),
        }
        for name, content in additions.items():
            committed = self.manifest.committed_bytes.get(name, 0)
            with (self.root / name).open("ab") as file:
                file.truncate(committed)
                file.write(content)
            self.manifest.committed_bytes[name] = committed + len(content)
        self.manifest.faces += len(faces)
        self.manifest.rejected += len(rejections)
        self.manifest.write(self.root)

    def finish(self) -> "Store":
        if not self.manifest.faces:
            raise DataError(f"no usable face in {self.done} pictures; {self.root / REJECTED} says why")
        self.manifest.complete = True
        self.manifest.write(self.root)
        return Store(self.root)


def _as_csv(rows: Sequence[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = Manifest.read(root)
        if not self.manifest.complete:
            raise DataError(f"{root}: preparation was interrupted; run the same `playerface prepare` command again")
        for name, length in self.manifest.committed_bytes.items():
            if name.endswith(".bin") and not ((root / name).is_file() and (root / name).stat().st_size == length):
                raise DataError(f"{root / name}: missing or cut short; copy or prepare the store again")
        size = self.manifest.size
        self.labels = np.fromfile(root / "labels.bin", LABELS)
        self.images = self._map("images.bin", np.uint8, (size, size, 3))
        self.parts = self._map("parts.bin", np.uint8, (size, size)) if self._has("parts.bin") else None
        self.sliders = self._map("sliders.bin", np.float32, (-1,)) if self._has("sliders.bin") else None

    def __len__(self) -> int:
        return self.manifest.faces

    def __reduce__(self) -> tuple[type["Store"], tuple[Path]]:
        return Store, (self.root,)  # a worker maps the files again instead of receiving a copy

    def rows(self, split: Split) -> NDArray[np.int64]:
        return np.flatnonzero(self.labels["split"] == split)

    @cached_property
    def names(self) -> list[str]:
        with (self.root / NAMES).open(encoding="utf-8", newline="") as file:
            return [name for (name,) in csv.reader(file)]

    def _has(self, name: str) -> bool:
        return self.manifest.committed_bytes[name] > 0

    def _map(self, name: str, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
        return np.memmap(self.root / name, dtype, "r").reshape(len(self), *shape)
