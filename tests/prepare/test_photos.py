import csv

import numpy as np
import pytest
from PIL import Image

from playerface.prepare import photos
from playerface.prepare.photos import PrepareConfig, prepare_photos
from playerface_data.errors import DataError
from playerface_data.landmarks import TEMPLATE, five_points
from playerface_data.parts import Part
from playerface_data.store import StoreWriter

SMALL = PrepareConfig(size=64)


@pytest.fixture
def folder(tmp_path, portraits):
    root = tmp_path / "my photos"
    root.mkdir()
    for index, picture in enumerate(portraits[0]):
        picture.save(root / f"{index}.jpg", quality=95)
    (root / "cut.jpg").write_bytes((root / "0.jpg").read_bytes()[:2000])
    (root / "empty.png").touch()
    Image.new("RGB", (90, 90)).save(root / "wall.png")
    return root


def test_faces_are_aligned_and_the_rest_listed_with_reasons(folder, tmp_path):
    store = prepare_photos(folder, tmp_path / "store", SMALL)
    assert store.names == [f"{index}.jpg" for index in range(6)]
    assert np.abs(five_points(store.labels["landmarks"]) - TEMPLATE).mean() < 0.015
    reasons = dict(csv.reader((store.root / "rejected.csv").read_text().splitlines()))
    assert "truncated" in reasons.pop("cut.jpg")
    assert reasons == {"empty.png": "not a picture", "wall.png": "no face found"}
    assert (store.root / "neutral_pool.jpg").exists()


def test_an_interrupted_preparation_ends_like_a_whole_one_in_parallel(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "_CHUNK", 2)
    whole = prepare_photos(folder, tmp_path / "whole", SMALL, workers=2)
    append = StoreWriter.append

    def interrupt(writer, results):
        append(writer, results)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StoreWriter, "append", interrupt)
        prepare_photos(folder, folder / "store", SMALL, workers=0)
    for _ in range(2):  # the second time, the store's own contact sheet lies among the photos
        resumed = prepare_photos(folder, folder / "store", SMALL, workers=0)
        assert resumed.names == whole.names
        np.testing.assert_allclose(resumed.labels["landmarks"], whole.labels["landmarks"], atol=1e-4)
    (folder / "0.jpg").unlink()
    with pytest.raises(DataError, match="other photos"):
        prepare_photos(folder, folder / "store", SMALL)


def test_game_renders_need_no_detector_and_keep_their_masks(tmp_path, portraits):
    points, parts = portraits[1][0], np.zeros((128, 128), np.uint8)
    x, y = (points[30] / 2).astype(int)
    parts[y - 3 : y + 4, x - 3 : x + 4] = Part.NOSE
    Image.new("RGB", (256, 256)).save(tmp_path / "ghost.png")
    Image.fromarray(parts).save(tmp_path / "ghost_parts.png")
    np.savetxt(tmp_path / "ghost_landmarks.txt", points)
    store = prepare_photos(tmp_path, tmp_path / "store", SMALL)
    centre = np.argwhere(store.parts[0] == Part.NOSE).mean(0)[::-1] + 0.5
    np.testing.assert_allclose(centre, store.labels["landmarks"][0, 30] * 64, atol=1)
