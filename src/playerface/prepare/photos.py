"""A data set or a folder of photos becomes a store."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from playerface.errors import PhotoError
from playerface.perception.align import AlignedFace, Aligner, align_by_landmarks, crop_parts
from playerface.perception.detect import DETECTORS
from playerface.perception.landmarkers import load_landmarker
from playerface.perception.photo import read_photo
from playerface.prepare.fill import fill_store
from playerface_data.errors import DataError
from playerface_data.parts import UNLABELLED, with_sides_by_position
from playerface_data.sources import read_source
from playerface_data.sources.photo import Photo
from playerface_data.splits import assign_splits
from playerface_data.store import UNKNOWN, Face, Rejection, Split, Store, StoreWriter

log = logging.getLogger(__name__)
_CHUNK = 32
_PIXELS_IN_MEMORY = 50_000_000  # per worker


@dataclass(frozen=True)
class PrepareConfig:
    size: int = 256
    layout: str = "auto"
    detector: str = "mtcnn"
    landmarks: str = "shipped"


class _Entry(NamedTuple):
    photo: Photo
    name: str
    person: int
    split: Split


def prepare_photos(source: Path, out: Path, config: PrepareConfig | None = None, workers: int | None = None) -> Store:
    """Continues an interrupted store, and leaves a complete one as it is."""
    config = config or PrepareConfig()
    layout, photos = read_source(source, config.layout)
    photos = [photo for photo in photos if not photo.path.absolute().is_relative_to(out.absolute())]
    entries = _entries(source, photos)
    log.info("%s: %d pictures in the %s layout", source, len(entries), layout)
    listing = repr([(*entry[1:], entry.photo.smiling, entry.photo.mouth_open) for entry in entries])
    recipe = {**asdict(config), "layout": layout, "photos": hashlib.sha256(listing.encode()).hexdigest()[:16]}
    aligner = Aligner(DETECTORS[config.detector](), load_landmarker(config.landmarks))
    writer = StoreWriter(out, config.size, recipe)
    chunks = _Chunks(entries[writer.done :], aligner, config.size, any(photo.read_parts for photo in photos))
    workers = min(torch.get_num_threads() if workers is None else workers, len(chunks))
    # ONNX Runtime's threads do not survive a fork.
    workers = workers if workers > 1 and config.detector == "mtcnn" else 0
    loader = DataLoader(chunks, None, num_workers=workers, collate_fn=list, worker_init_fn=_one_thread)
    return fill_store(writer, loader, len(entries))


def _one_thread(worker: int) -> None:
    cv2.setNumThreads(0)


def _entries(source: Path, photos: Sequence[Photo]) -> list[_Entry]:
    names = [photo.path.relative_to(source).as_posix() for photo in photos]
    people = [photo.person or name for photo, name in zip(photos, names, strict=True)]
    splits = assign_splits(people, [photo.split for photo in photos])
    numbers = {person: number for number, person in enumerate(sorted({p.person for p in photos if p.person}))}
    return [
        _Entry(photo, name, numbers.get(photo.person or "", UNKNOWN), split)
        for photo, name, split in zip(photos, names, splits, strict=True)
    ]


class _Chunks(Dataset[list[Face | Rejection]]):
    def __init__(self, entries: Sequence[_Entry], aligner: Aligner, size: int, with_parts: bool) -> None:
        self.entries, self.aligner, self.size, self.with_parts = entries, aligner, size, with_parts

    def __len__(self) -> int:
        return -(-len(self.entries) // _CHUNK)

    def __getitem__(self, index: int) -> list[Face | Rejection]:
        results: list[Face | Rejection] = []
        waiting: list[tuple[_Entry, NDArray[np.uint8]]] = []
        for entry in self.entries[index * _CHUNK : (index + 1) * _CHUNK]:
            try:
                pixels = read_photo(entry.photo.path)
                if entry.photo.read_landmarks:
                    aligned = align_by_landmarks(pixels, entry.photo.read_landmarks(), self.size)
                    results.append(self._labelled(entry, pixels, aligned))
                else:
                    waiting.append((entry, pixels))
            except (PhotoError, DataError, OSError) as error:
                results.append(Rejection(entry.name, str(error)))
            if sum(pixels.size // 3 for _, pixels in waiting) > _PIXELS_IN_MEMORY:
                results += self._detect(waiting)
                waiting = []
        return results + self._detect(waiting)

    def _detect(self, waiting: Sequence[tuple[_Entry, NDArray[np.uint8]]]) -> list[Face | Rejection]:
        faces = self.aligner([pixels for _, pixels in waiting], self.size)
        return [self._labelled(entry, pixels, face) for (entry, pixels), face in zip(waiting, faces, strict=True)]

    def _labelled(self, entry: _Entry, pixels: NDArray[np.uint8], face: AlignedFace | PhotoError) -> Face | Rejection:
        if isinstance(face, PhotoError):
            return Rejection(entry.name, str(face))
        photo = entry.photo
        parts = np.full((self.size, self.size), UNLABELLED, np.uint8) if self.with_parts else None
        if photo.read_parts:
            try:
                parts = with_sides_by_position(crop_parts(photo.read_parts(), pixels, face.to_frame, self.size))
            except (OSError, ValueError, IndexError) as error:
                return Rejection(entry.name, f"its mask cannot be read: {error}")
        return Face(
            entry.name, face.image, face.landmarks, entry.person, entry.split, photo.smiling, photo.mouth_open, parts
        )
