"""Label pictures, translated to our parts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from playerface_data.parts import UNLABELLED


def read_coverage(path: Path) -> NDArray[np.uint8]:
    """A mask of one part: 0 outside, 255 inside."""
    with Image.open(path) as picture:
        return np.asarray(picture.convert("L"))


def read_classes(path: Path, parts: Sequence[int]) -> NDArray[np.uint8]:
    """A picture whose values, or palette indices, number the entries of `parts`."""
    table = np.full(256, UNLABELLED, np.uint8)
    table[: len(parts)] = parts
    with Image.open(path) as picture:
        return table[np.asarray(picture if picture.mode == "P" else picture.convert("L"))]
