import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from PIL import Image

from playerface.bundle import Bundle
from playerface.cli.main import main
from playerface.rig import CharacterRenderer, FaceParams, random_faces
from playerface_data.pictures import as_pixels


def playerface(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def made(tiny_run, portraits, tmp_path_factory):
    """Two people called `me`, one of whose photos lies where its character's picture would, and a bad file."""
    folder = tmp_path_factory.mktemp("players")
    photos = [folder / "me.png", folder / "notes.jpg", folder / "me.jpg"]
    portraits[0][0].save(photos[0]), photos[1].write_text("no picture"), portraits[0][1].save(photos[2])
    before = photos[0].read_bytes()
    for _ in range(2):
        assert playerface("create", *photos, "--out", folder, "--model", tiny_run / "model.safetensors") == 1
    assert photos[0].read_bytes() == before
    return folder


def test_each_good_photo_gets_its_own_three_files(made, default_rig):
    assert sorted(path.name for path in made.glob("me-*")) == [
        f"me-{number}.{suffix}" for number in (2, 3) for suffix in ("glb", "json", "png")
    ]
    one, other = (json.loads((made / f"me-{number}.json").read_text()) for number in (2, 3))
    assert list(one["identity"]) == default_rig.slider_names
    assert all(0 <= value <= 1 for value in one["identity"].values())
    assert one["identity"] != other["identity"] and one["colours"] != other["colours"]


@pytest.mark.parametrize(
    ("options", "same"), [([], True), (["--yaw", 30], False), (["--expression", "jaw_open=1"], False)]
)
def test_render_gives_the_created_picture_again(made, tmp_path, options, same):
    assert playerface("render", made / "me-2.json", "--out", tmp_path / "again.png", *options) == 0
    assert (Image.open(tmp_path / "again.png").tobytes() == Image.open(made / "me-2.png").tobytes()) == same


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"nose_tip.ty"', '"nose_top.ty"', "nose_top.ty"),
        ('"nose_tip.tx": 0.5', '"nose_tip.tx": 50', "nose_tip.tx is 50"),
        ('"fingerprint": "', '"fingerprint": "0', "made for the rig"),
        ('"format_version": 2', '"format_version": 3', "newer playerface"),
        ('"hairstyle": "', '"hairstyle": "x', "the hairstyle 'x"),
        ("{", "<", "not a character file"),
    ],
)
def test_a_bad_character_gets_one_line(made, tmp_path, capsys, before, after, cause):
    (tmp_path / "bad.json").write_text((made / "me-2.json").read_text().replace(before, after, 1))
    assert playerface("render", tmp_path / "bad.json", "--out", tmp_path / "bad.png") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.json" in line and cause in line


def test_a_damaged_or_foreign_model_gets_one_line(made, tiny_run, tmp_path, capsys):
    good, cut, foreign = tiny_run / "model.safetensors", tmp_path / "cut.safetensors", tmp_path / "foreign.safetensors"
    cut.write_bytes(good.read_bytes()[:-100])
    bundle = Bundle.load(good, "pokerface")
    replace(bundle, fingerprints={**bundle.fingerprints, "rig": "another"}).save(foreign)
    for model, cause in (cut, "damaged"), (foreign, "made for the rig"), (tmp_path / "absent", "no such file"):
        assert playerface("create", made / "me.jpg", "--out", tmp_path, "--model", model) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert model.name in line and cause in line


def test_the_starter_sees_a_smile_and_leaves_it_out_of_the_character(default_rig, tmp_path):
    faces = random_faces(default_rig, 2, torch.Generator().manual_seed(4))
    faces = FaceParams(*(values[[0, 0, 1]] for values in faces))
    smile = default_rig.expression_names.index("lip_corner_pull")
    faces.expression.zero_()[1, smile] = 0.9
    photos = [tmp_path / f"{name}.png" for name in ("calm", "smiling", "other")]
    for photo, pixels in zip(
        photos, as_pixels(CharacterRenderer(default_rig)(faces, 256, "portrait").image), strict=True
    ):
        Image.fromarray(pixels).save(photo)
    assert playerface("create", *photos, "--out", tmp_path / "out") == 0
    results = [json.loads((tmp_path / "out" / f"{photo.stem}.json").read_text()) for photo in photos]
    smiles = [result["photo"]["expression"]["lip_corner_pull"] for result in results]
    calm, smiling, other = (torch.tensor([*result["identity"].values()]) for result in results)
    assert smiles[1] > smiles[0] + 0.2  # the starter puts part of a closed smile down to pressed lips
    assert (calm - smiling).norm() < 0.6 * (calm - other).norm()


def test_help_needs_no_torch_and_inference_no_lightning():
    script = """
import sys, playerface.cli.main
assert "torch" not in sys.modules
import playerface.character.create
assert not {"pytorch_lightning", "wandb"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_doctor_says_what_is_missing(capsys):
    assert playerface("doctor") == 0
    rows = {row[:20].strip(): row[20:] for row in capsys.readouterr().out.splitlines()}
    assert rows["weights: encoder"].startswith("present") and rows["weights: lightcnn"].startswith("missing")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_prepares_a_folder_and_trains_on_it(rendered_store, tmp_path, request):
    photos = tmp_path / "my photos"
    photos.mkdir()
    for row in range(40):
        Image.fromarray(rendered_store.images[row]).save(photos / f"face {row}.png")
    places = [f"DATA={photos}", f"STORE={tmp_path / 'a store'}", f"RUN={tmp_path / 'a run'}"]
    command = ["make", "train-pokerface", f"PYTHON={sys.executable}", "PRESET=pokerface/tiny", "GPUS=0", *places]
    result = subprocess.run([*command, "ARGS=trainer.max_steps=2"], cwd=request.config.rootpath, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert (
        "data: the terms of its folder pictures"
        in Bundle.load(tmp_path / "a run/model.safetensors", "pokerface").licences
    )
