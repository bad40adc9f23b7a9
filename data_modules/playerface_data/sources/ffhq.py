"""FFHQ, in its official and Kaggle layouts. Its folders of a thousand are not people."""

import re

from playerface_data.sources.photo import Photo, Tree
from playerface_data.store import Split

_TRAINING_PHOTOS = 60_000


def read(tree: Tree) -> list[Photo]:
    numbered = [path for path in tree.pictures if re.fullmatch(r"\d{5}\.png", path.name)]
    releases = [[path for path in numbered if name in path.parts] for name in ("images1024x1024", "thumbnails128x128")]
    pictures = releases[0] or releases[1] or (numbered if len(numbered) == len(tree.pictures) else [])
    if any(
        path.parent.name.isdecimal() and int(path.parent.name) != int(path.stem) // 1000 * 1000 for path in pictures
    ):
        return []  # numbered people with numbered photos
    if len({path.name for path in pictures}) < len(pictures):
        return []
    return [Photo(path, split=Split.VALIDATION if int(path.stem) >= _TRAINING_PHOTOS else None) for path in pictures]
