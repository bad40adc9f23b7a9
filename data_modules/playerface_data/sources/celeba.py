"""CelebA, in its official and Kaggle layouts."""

from collections.abc import Sequence
from pathlib import Path

from playerface_data.errors import DataError
from playerface_data.sources.photo import PICTURE_SUFFIXES, Photo, Tree, read_rows
from playerface_data.store import UNKNOWN, Split

ATTRIBUTE_FILES = ("list_attr_celeba.txt", "list_attr_celeba.csv")
_LAST_TRAINING_PHOTO = 162_770
_LAST_VALIDATION_PHOTO = 182_637


def read(tree: Tree) -> list[Photo]:
    pictures = tree.pictures_in("img_align_celeba", "img_align_celeba_png") or tree.pictures_in("img_celeba")
    if not pictures and tree.find("list_eval_partition.txt", "list_eval_partition.csv"):
        pictures = tree.pictures
    if not pictures:
        return []
    people = read_people(tree)
    splits = _read_splits(tree.find("list_eval_partition.txt", "list_eval_partition.csv"))
    moods = read_moods(tree.find(*ATTRIBUTE_FILES))
    by_stem = {path.stem: path for path in pictures}  # the JPEG and PNG releases hold the same photos
    return [
        Photo(path, people.get(stem), splits.get(stem, official_split(stem)), *moods.get(stem, (UNKNOWN, UNKNOWN)))
        for stem, path in by_stem.items()
    ]


def official_split(stem: str) -> Split | None:
    """The official partition, which shares no person, is three runs of photo numbers."""
    if not stem.isdecimal():
        return None
    return Split((int(stem) > _LAST_TRAINING_PHOTO) + (int(stem) > _LAST_VALIDATION_PHOTO))


def read_people(tree: Tree) -> dict[str, str]:
    path = tree.find("identity_CelebA.txt", "identity_CelebA.csv")
    return {stem: cells[0] for stem, cells in _listing(path, 1).items()} if path else {}


def read_moods(path: Path | None) -> dict[str, tuple[int, int]]:
    """Whether each photo is smiling and has its mouth open."""
    found = read_attributes(path, ("Smiling", "Mouth_Slightly_Open")) if path else {}
    return {stem: (smiling, mouth_open) for stem, (smiling, mouth_open) in found.items()}


def read_attributes(path: Path, names: Sequence[str]) -> dict[str, list[int]]:
    """For each photo's stem, 1 or 0 for each of the attributes."""
    wanted = [name.lower() for name in names]
    rows = ([cell.lower() for cell in row] for row in read_rows(path))
    header = next((row for row in rows if set(wanted) <= set(row)), None)
    if header is None:
        raise DataError(f"{path}: no header line with {' and '.join(names)}")
    # Counted from the right, since only some releases name the first column.
    columns = [header.index(name) - len(header) for name in wanted]
    return {
        stem: [int(_one_of(path, stem, cells[column], (-1, 0, 1)) > 0) for column in columns]
        for stem, cells in _listing(path, len(header) - 1).items()
    }


def _read_splits(path: Path | None) -> dict[str, Split]:
    if path is None:
        return {}
    return {stem: Split(_one_of(path, stem, cells[0], tuple(Split))) for stem, cells in _listing(path, 1).items()}


def _listing(path: Path, least_cells: int) -> dict[str, list[str]]:
    """The cells after each file name; count and header lines name no file."""
    rows = {Path(row[0]).stem: row[1:] for row in read_rows(path) if Path(row[0]).suffix.lower() in PICTURE_SUFFIXES}
    if not rows:
        raise DataError(f"{path}: no line starts with a photo's file name; is this the right file?")
    for stem, cells in rows.items():
        if len(cells) < least_cells:
            raise DataError(f"{path}: the line for {stem} is cut short")
    return rows


def _one_of(path: Path, stem: str, cell: str, allowed: tuple[int, ...]) -> int:
    try:
        return allowed[allowed.index(float(cell))]
    except ValueError:
        raise DataError(f"{path}: the line for {stem} has {cell!r}, not one of {[*map(int, allowed)]}") from None
