"""VGGFace2, in its official and Kaggle layouts: one folder per person."""

import re

from playerface_data.sources.photo import Photo, Tree
from playerface_data.store import Split

_SPLITS = {"test": Split.TEST, "val": Split.VALIDATION}


def read(tree: Tree) -> list[Photo]:
    pictures = [path for path in tree.pictures if re.fullmatch(r"n\d{6}", path.parent.name)]
    return [Photo(path, path.parent.name, _SPLITS.get(path.parent.parent.name)) for path in pictures]
