"""CelebA-HQ, and CelebAMask-HQ with one mask per part or one merged mask per photo."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playerface_data.parts import UNLABELLED, Part
from playerface_data.sources import celeba
from playerface_data.sources.masks import read_classes, read_coverage
from playerface_data.sources.photo import Photo, Tree, read_rows
from playerface_data.store import UNKNOWN, Split

# In the release's class order, in which later parts are drawn over earlier ones.
_PARTS = {
    "skin": Part.SKIN, "nose": Part.NOSE, "eye_g": Part.GLASSES, "l_eye": Part.RIGHT_EYE, "r_eye": Part.LEFT_EYE,
    "l_brow": Part.RIGHT_BROW, "r_brow": Part.LEFT_BROW, "l_ear": Part.EAR, "r_ear": Part.EAR, "mouth": Part.MOUTH,
    "u_lip": Part.UPPER_LIP, "l_lip": Part.LOWER_LIP, "hair": Part.HAIR, "hat": Part.HAT, "ear_r": UNLABELLED,
    "neck_l": Part.NECK, "neck": Part.NECK, "cloth": Part.CLOTH,
}  # fmt: skip
_MASK_FOLDERS = ("CelebAMask-HQ-mask-anno", "CelebAMaskHQ-mask-anno")


def read(tree: Tree) -> list[Photo]:
    pictures = tree.pictures_in("CelebA-HQ-img", "celeba_hq_256") or tree.pictures_in("female", "male")
    if not pictures or not all(path.stem.isdecimal() for path in pictures):
        return []
    masks: dict[int, dict[str, Path]] = defaultdict(dict)
    for path in tree.pictures:
        number, _, part = path.stem.partition("_")
        if path.parent.parent.name in _MASK_FOLDERS and number.isdecimal():
            masks[int(number)][part] = path
    mapping = tree.find("CelebA-HQ-to-CelebA-mapping.txt")
    originals = {row[0]: Path(row[-1]).stem for row in read_rows(mapping)} if mapping else {}
    people = celeba.read_people(tree)
    moods = celeba.read_moods(tree.find("CelebAMask-HQ-attribute-anno.txt"))
    photos = []
    for path in pictures:
        index = int(path.stem)
        original = originals.get(str(index), "")
        split = Split.VALIDATION if path.parent.parent.name == "val" else celeba.official_split(original)
        read_parts = partial(_merge, masks[index]) if masks.get(index) else None
        photos.append(Photo(path, people.get(original), split, *moods.get(str(index), (UNKNOWN, UNKNOWN)), read_parts))
    return photos


def read_merged(tree: Tree) -> list[Photo]:
    """`images/NAME.jpg` beside `masks/NAME.png`, under `train/`, `val/` and `test/` or not."""
    masks = {(path.parent.parent, path.stem): path for path in tree.pictures_in("masks")}
    if not masks:
        return []
    classes = [Part.BACKGROUND, *_PARTS.values()]
    photos = []
    for path in tree.pictures_in("images"):
        folder = path.parent.parent
        mask = masks.get((folder, path.stem), folder / "masks" / f"{path.stem}.png")
        split = {"val": Split.VALIDATION, "test": Split.TEST}.get(folder.name)
        photos.append(Photo(path, split=split, read_parts=partial(read_classes, mask, classes)))
    return photos


def _merge(masks: dict[str, Path]) -> NDArray[np.uint8]:
    inside = {name: read_coverage(path) > 127 for name, path in masks.items()}
    parts = np.zeros(next(iter(inside.values())).shape, np.uint8)
    for name, part in _PARTS.items():
        if name in inside:
            parts[inside[name]] = part
    return parts
