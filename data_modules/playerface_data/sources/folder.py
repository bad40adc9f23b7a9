"""Any folder of photos."""

from playerface_data.sources.photo import Photo, Tree

# Fewer folders than this are more likely to be categories, such as `train` and `val`, than people.
_LEAST_PEOPLE = 10


def read_people(tree: Tree) -> list[Photo]:
    """One folder per person."""
    return [Photo(path, str(path.parent.relative_to(tree.root))) for path in tree.pictures]


def read_many_people(tree: Tree) -> list[Photo]:
    return read_people(tree) if len({path.parent for path in tree.pictures}) >= _LEAST_PEOPLE else []


def read(tree: Tree) -> list[Photo]:
    return [Photo(path) for path in tree.pictures]
