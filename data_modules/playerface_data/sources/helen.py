"""Helen with the parsing labels of Smith et al. 2013: eleven soft masks per photo."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playerface_data.parts import Part
from playerface_data.sources.masks import read_coverage
from playerface_data.sources.photo import Photo, Tree, read_rows
from playerface_data.store import Split

_PARTS = np.array(
    [Part.BACKGROUND, Part.SKIN, Part.RIGHT_BROW, Part.LEFT_BROW, Part.RIGHT_EYE, Part.LEFT_EYE, Part.NOSE,
     Part.UPPER_LIP, Part.MOUTH, Part.LOWER_LIP, Part.HAIR], np.uint8
)  # fmt: skip
_LISTS = {"exemplars.txt": Split.TRAIN, "tuning.txt": Split.VALIDATION, "testing.txt": Split.TEST}


def read(tree: Tree) -> list[Photo]:
    if not any(path.name.endswith("_lbl00.png") for path in tree.pictures):
        return []
    splits = {row[-1]: split for name, split in _LISTS.items() if (path := tree.find(name)) for row in read_rows(path)}
    return [
        Photo(path, split=splits.get(path.stem), read_parts=partial(_merge, path.parent.parent / "labels" / path.stem))
        for path in tree.pictures_in("images")
    ]


def _merge(folder: Path) -> NDArray[np.uint8]:
    coverage = [read_coverage(folder / f"{folder.name}_lbl{index:02}.png") for index in range(len(_PARTS))]
    return _PARTS[np.argmax(coverage, axis=0)]
