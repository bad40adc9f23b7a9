import json
import shutil

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image, ImageOps

from playerface.character.predictor import load_predictor
from playerface.cli.main import main
from playerface_data.pictures import as_images


def playerface(*arguments):
    return main([str(argument) for argument in arguments])


def sliders(path):
    return np.array([*json.loads(path.read_text())["identity"].values()])


@pytest.fixture
def album(portraits, tmp_path):
    (tmp_path / "album").mkdir()
    for name, picture in zip("ab", portraits[0], strict=False):
        picture.save(tmp_path / "album" / f"{name}.jpg", quality=95)
    return tmp_path / "album"


def test_a_textured_fit_renders_again_wherever_it_is_moved(album, tmp_path, capsys):
    options = "--fit", "--texture", "--hairstyle", "bob"
    assert playerface("create", album / "a.jpg", "--out", tmp_path / "made", *options) == 0
    moved = shutil.move(tmp_path / "made", tmp_path / "moved")
    assert json.loads((moved / "a.json").read_text())["hairstyle"] == "bob"
    assert playerface("render", moved / "a.json", "--out", tmp_path / "again.png") == 0
    assert Image.open(tmp_path / "again.png").tobytes() == Image.open(moved / "a.png").tobytes()

    text = (moved / "a.json").read_text()
    for name, cause in ("../again.png", "beside it"), ("gone.png", "cannot read its texture gone.png"):
        (moved / "bad.json").write_text(text.replace("a.skin.png", name))
        capsys.readouterr()
        assert playerface("render", moved / "bad.json", "--out", tmp_path / "bad.png") == 1
        assert cause in capsys.readouterr().err


def test_a_folder_gets_a_sheet_and_its_results_are_not_taken_for_photos(album):
    (album / "contact-sheet-1.jpg").write_text("somebody's own")
    for _ in range(2):
        assert playerface("create", album, "--out", album) == 1
    made = [f"{stem}.{suffix}" for stem in "ab" for suffix in ("glb", "jpg", "json", "png")]
    assert sorted(path.name for path in album.iterdir()) == [*made, "contact-sheet-1.jpg", "contact-sheet-2.jpg"]
    assert (album / "contact-sheet-1.jpg").read_text() == "somebody's own"
    assert Image.open(album / "contact-sheet-2.jpg").size == (4 * 224, 224)


def test_several_photos_give_one_character_between_theirs(album, tmp_path, caplog):
    ImageOps.mirror(Image.open(album / "a.jpg")).save(album / "mirrored.jpg")
    photos = album / "a.jpg", album / "mirrored.jpg"
    assert playerface("create", *photos, "--out", tmp_path / "each") == 0
    assert playerface("create", *photos, "--out", tmp_path / "one", "--same-person") == 0
    assert [path.name for path in (tmp_path / "one").glob("*.json")] == ["a.json"]
    one, first, second = (sliders(tmp_path / name) for name in ("one/a.json", "each/a.json", "each/mirrored.json"))
    assert np.linalg.norm(one - (first + second) / 2) < 0.2 * np.linalg.norm(first - second)
    assert "same person" not in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "none"], "with --fit"),
        (["--hairstyle", "mullet"], "mullet"),
        (["--fit", "--recogniser", "absent.onnx"], "absent.onnx"),
        (["--face", 2], "no face 2"),
    ],
)
def test_a_bad_option_gets_one_line_and_writes_nothing(album, tmp_path, capsys, options, cause):
    assert playerface("create", album / "a.jpg", "--out", tmp_path / "out", *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not (tmp_path / "out").exists()


def test_the_exported_predictor_matches_pytorch(rendered_store, default_rig, tmp_path, request):
    assert playerface("export", "--out", tmp_path / "predictor.onnx") == 0
    session = onnxruntime.InferenceSession(tmp_path / "predictor.onnx")
    predictor, size = load_predictor(None, default_rig)
    photo = torch.nn.functional.interpolate(as_images(torch.tensor(rendered_store.images[:1])), size, mode="bilinear")
    for found, expected in zip(session.run(None, {"photo": photo.numpy()}), predictor(photo), strict=True):
        np.testing.assert_allclose(found, expected, atol=2e-3)
    assert json.loads(session.get_modelmeta().custom_metadata_map["identity"]) == default_rig.slider_names
    assert str(request.config.rootpath).encode() not in (tmp_path / "predictor.onnx").read_bytes()
