import pickle

import numpy as np
import pytest

from playerface_data.errors import DataError
from playerface_data.splits import assign_splits
from playerface_data.store import Face, Rejection, Split, Store, StoreWriter


def face(number):
    return Face(f'é, "{number}"', np.full((32, 32, 3), number, np.uint8), np.full((68, 2), number), number, Split.TRAIN)


def test_a_write_cut_off_midway_is_continued_from_its_last_whole_chunk(tmp_path):
    StoreWriter(tmp_path, 32, {}).append([face(1), Rejection("b.jpg", "no face found")])
    for name in ("images.bin", "labels.bin", "names.csv"):
        with (tmp_path / name).open("ab") as file:
            file.write(b"half a chunk")
    with pytest.raises(DataError, match="interrupted"):
        Store(tmp_path)
    writer = StoreWriter(tmp_path, 32, {})
    assert writer.done == 2
    writer.append([face(2)])
    store = writer.finish()
    assert store.names == [face(1).name, face(2).name]
    assert store.images[:, 0, 0, 0].tolist() == store.labels["person"].tolist() == [1, 2]
    assert (tmp_path / "rejected.csv").read_text() == "b.jpg,no face found\n"
    assert len(pickle.dumps(store)) < 1000


def test_other_settings_and_foreign_folders_are_refused(tmp_path):
    StoreWriter(tmp_path / "store", 32, {"detector": "mtcnn"})
    with pytest.raises(DataError, match="other detector"):
        StoreWriter(tmp_path / "store", 32, {"detector": "insightface"})
    with pytest.raises(DataError, match="not a store"):
        StoreWriter(tmp_path, 32, {})


def test_a_cut_copy_is_named(tmp_path):
    writer = StoreWriter(tmp_path, 32, {})
    writer.append([face(1)])
    writer.finish()
    (tmp_path / "images.bin").write_bytes(b"short")
    with pytest.raises(DataError, match=r"images\.bin"):
        Store(tmp_path)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("official", [[None], [None, *Split], [None, Split.TEST]])
def test_splits_share_no_person_and_never_train_on_held_out_photos(seed, official):
    random = np.random.default_rng(seed)
    people = [str(person) for person in random.integers(150, size=300)]
    given = [official[index] for index in random.integers(len(official), size=300)]
    splits = assign_splits(people, given)
    assert len(set(zip(people, splits, strict=True))) == len(set(people))
    assert set(splits) == set(Split)
    assert all(split >= before for split, before in zip(splits, given, strict=True) if before is not None)
