import pickle

import numpy as np
import pytest

from playerface_data.errors import DataError
from playerface_data.pair_sets import read_pair_sets

PICTURES, SAME = [bytes([255, index % 7, 200]) for index in range(20)], [True, False] * 5


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize(
    "content",
    [
        (PICTURES, SAME),
        ([np.frombuffer(picture, np.uint8).copy() for picture in PICTURES], [np.bool_(flag) for flag in SAME]),
        (PICTURES, np.array(SAME)),
    ],
)
def test_bin_files_open_however_they_were_pickled(tmp_path, content, protocol):
    (tmp_path / "cfp_fp.bin").write_bytes(pickle.dumps(content, protocol))
    (found,) = read_pair_sets(tmp_path)
    assert found.name == "cfp_fp" and found.same.tolist() == SAME and len(found.pictures) == 7
    assert [found.pictures[place] for place in found.pairs.flat] == PICTURES


def test_a_bin_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    (tmp_path / "lfw.bin").write_bytes(pickle.dumps(([Trap()], [True])))
    with pytest.raises(DataError, match=r"asks to run _?io.open"):
        read_pair_sets(tmp_path / "lfw.bin")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    "content", [b"", b"<html>", pickle.dumps((PICTURES, SAME))[:-9], pickle.dumps((PICTURES, [1]))]
)
def test_a_damaged_bin_file_is_named(tmp_path, content):
    (tmp_path / "lfw.bin").write_bytes(content)
    with pytest.raises(DataError, match=r"lfw\.bin"):
        read_pair_sets(tmp_path / "lfw.bin")


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig")])
def test_lfws_listing_is_read_as_editors_save_it(tmp_path, encode):
    for name in ("A_B_0001", "A_B_0012", "C_0003"):
        (tmp_path / f"{name}.jpg").touch()
    (tmp_path / "pairs.txt").write_bytes(encode("5\t1\n" + "A_B\t1\t12\nA_B\t1\tC\t3\n" * 5))
    (found,) = read_pair_sets(tmp_path)
    assert found.same.tolist() == SAME
    assert [found.pictures[place].stem for place in found.pairs[:2].flat] == [
        "A_B_0001",
        "A_B_0012",
        "A_B_0001",
        "C_0003",
    ]
    (tmp_path / "C_0003.jpg").unlink()
    with pytest.raises(DataError, match="C_0003"):
        read_pair_sets(tmp_path)
