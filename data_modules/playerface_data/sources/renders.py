"""Rendered faces whose labels lie beside them, so that no detector has to cope with a stylised face."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playerface_data import landmarks
from playerface_data.errors import DataError
from playerface_data.parts import UNLABELLED, Part
from playerface_data.sources.masks import read_classes
from playerface_data.sources.photo import Photo, Tree, read_rows

_FACE_SYNTHETICS_PARTS = (
    Part.BACKGROUND, Part.SKIN, Part.NOSE, Part.RIGHT_EYE, Part.LEFT_EYE, Part.RIGHT_BROW, Part.LEFT_BROW, Part.EAR,
    Part.EAR, Part.MOUTH, Part.UPPER_LIP, Part.LOWER_LIP, Part.NECK, Part.HAIR, Part.SKIN, Part.CLOTH, Part.GLASSES,
    Part.HAT, UNLABELLED,
)  # fmt: skip


def read_game(tree: Tree) -> list[Photo]:
    """`CHARACTER/NAME.png`, with `NAME_landmarks.txt`, `NAME_parts.png` or both."""
    return _read(tree, "_landmarks.txt", "_parts.png", tuple(Part))


def read_face_synthetics(tree: Tree) -> list[Photo]:
    return _read(tree, "_ldmks.txt", "_seg.png", _FACE_SYNTHETICS_PARTS)


def _read(tree: Tree, landmarks_ending: str, parts_ending: str, parts: Sequence[int]) -> list[Photo]:
    pictures = [path for path in tree.pictures if not path.name.endswith(parts_ending)]
    has_parts = len(pictures) < len(tree.pictures)
    has_landmarks = any(tree.find(path.stem + landmarks_ending) for path in pictures)
    if not (has_parts or has_landmarks):
        return []
    has_characters = len({path.parent for path in pictures}) > 1
    return [
        Photo(
            path,
            person=str(path.parent.relative_to(tree.root)) if has_characters else None,
            read_parts=partial(read_classes, path.with_name(path.stem + parts_ending), parts) if has_parts else None,
            read_landmarks=partial(_points, path.with_name(path.stem + landmarks_ending)) if has_landmarks else None,
        )
        for path in pictures
    ]


def _points(path: Path) -> NDArray[np.float32]:
    try:
        points = np.array(read_rows(path)[: landmarks.COUNT], np.float32)
    except ValueError:
        points = np.empty(0, np.float32)
    if points.shape != (landmarks.COUNT, 2) or not np.isfinite(points).all():
        raise DataError(f"{path}: expected {landmarks.COUNT} lines of `x y`, with decimal points and no header")
    return points
