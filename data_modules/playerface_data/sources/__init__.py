"""Readers of data set layouts. Each returns no photos for a tree that is not in its layout."""

from collections.abc import Callable
from pathlib import Path

from playerface_data.errors import DataError
from playerface_data.sources import celeba, celeba_hq, ffhq, folder, helen, renders, vggface2
from playerface_data.sources.photo import Photo, Tree

# In the order in which they are tried.
LAYOUTS: dict[str, Callable[[Tree], list[Photo]]] = {
    "celeba-hq": celeba_hq.read,
    "celeba": celeba.read,
    "helen": helen.read,
    "celebamask-merged": celeba_hq.read_merged,
    "vggface2": vggface2.read,
    "face-synthetics": renders.read_face_synthetics,
    "game": renders.read_game,
    "ffhq": ffhq.read,
    "people": folder.read_people,
    "folder": folder.read,
}


def read_source(root: Path, layout: str = "auto") -> tuple[str, list[Photo]]:
    """The layout's name and its photos, in a stable order."""
    if layout != "auto" and layout not in LAYOUTS:
        raise DataError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    tree = Tree(root)
    readers = LAYOUTS | {"people": folder.read_many_people} if layout == "auto" else {layout: LAYOUTS[layout]}
    for name, read in readers.items():
        if photos := read(tree):
            return name, photos
    raise DataError(f"{root}: no pictures" + ("" if layout == "auto" else f" in the {layout} layout"))
