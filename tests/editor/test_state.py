import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from playerface.character.create import Creator
from playerface.character.file import read_character
from playerface.character.fit import FitConfig
from playerface.character.portrait import Shot, Studio
from playerface.editor import files
from playerface.editor.files import File
from playerface.editor.history import DEPTH, History
from playerface.editor.names import moods, slider_groups
from playerface.editor.pictures import character_picture
from playerface.editor.state import Control, Editing
from playerface.errors import PlayerfaceError

NOSE, CHIN = Control("identity", "nose_tip.ty"), Control("identity", "jaw.ty")
BROWS, STUBBLE = Control("colours", "brows"), Control("traits", "stubble")


@pytest.fixture(scope="module")
def opened(default_rig, photo_file):
    editing = Editing(default_rig)
    editing.open_photo("me.png", photo_file)
    return editing, editing.now


@pytest.fixture
def editing(opened):
    editing, first = opened
    History.__init__(editing, first)
    editing.try_expression({})
    return editing


def test_a_drag_is_one_step_and_a_new_change_ends_redo(editing):
    first = editing.now
    for value in 0.6, 0.7, 0.75:
        editing.move(NOSE, value)
    editing.release()
    editing.move(NOSE, 0.25)
    editing.undo()
    assert editing.now.value(NOSE) == 0.75
    editing.undo()
    editing.undo()
    assert editing.now is first and first.value(NOSE) != 0.75
    editing.redo()
    editing.wear("bob")
    editing.redo()
    assert editing.now.value(NOSE) == 0.75 and editing.now.character.hairstyle == "bob"


def test_history_forgets_only_its_oldest_steps():
    history = History(0)
    for value in range(1, DEPTH + 6):
        history.record(value)
    while history.past:
        history.undo()
    assert history.now == 5


def test_a_fit_a_reset_and_a_new_photo_keep_what_is_locked(editing, photo_file, monkeypatch):
    monkeypatch.setattr("playerface.character.maker.FitConfig", lambda: replace(FitConfig(), steps=4))
    chosen = {NOSE: 1.0, BROWS: [0.0, 0.0, 0.0], STUBBLE: 0.5}
    for control, value in (chosen | {CHIN: 0.0}).items():
        editing.move(control, value)
    editing.lock(chosen, True)
    before = editing.now
    editing.fit()
    fitted = editing.now.character.params
    assert all(values.isfinite().all() for values in fitted) and editing.now.value(CHIN) > 0.1
    assert (fitted.identity != before.character.params.identity).sum() == before.rig.free.sum() - 1
    editing.undo()
    assert editing.now is before
    for change in editing.redo, lambda: editing.open_photo("b.png", photo_file), lambda: editing.reset(chosen):
        change()
        assert {control: editing.now.value(control).tolist() for control in chosen} == chosen
    editing.lock([NOSE], False)
    editing.reset(chosen)
    assert editing.now.value(NOSE) < 0.9 and editing.now.value(STUBBLE) == 0.5


def test_it_shows_what_create_draws_and_create_spares_its_files(editing, photo_file, tmp_path):
    (tmp_path / "me.png").write_bytes(photo_file)
    out = tmp_path / "out"
    out.mkdir()
    (out / "me.json").write_bytes(files.character_file(editing.now).content)
    created = Creator().create(tmp_path / "me.png", out)
    assert created.json.name == "me-2.json"
    difference = np.asarray(character_picture(editing, Shot()), int) - np.asarray(Image.open(created.png))
    assert np.abs(difference).mean() < 0.05
    assert files.glb_file(editing.now) == ("me.glb", created.glb.read_bytes())


def test_an_expression_is_shown_but_not_saved(editing):
    saved, smile = files.character_file(editing.now), moods(editing.now.rig)["Smile"]
    editing.try_expression(smile)
    editing.try_expression({"jaw_open": 0.5}, on_top=True)
    shot = Shot(64, 30.0, -10.0)
    wanted = Studio(editing.now.rig).portrait(
        editing.now.character, replace(shot, expression=smile | {"jaw_open": 0.5})
    )
    assert character_picture(editing, shot).tobytes() == wanted.tobytes()
    assert files.character_file(editing.now) == saved and not editing.past


def test_a_textured_character_goes_out_and_comes_back(editing, tmp_path):
    editing.use_texture(True)
    editing.move(NOSE, 0.25)
    skin = editing.now.character.skin
    with zipfile.ZipFile(io.BytesIO(files.character_file(editing.now).content)) as archive:
        archive.extractall(tmp_path)
    assert (read_character(tmp_path / "me.json", editing.now.rig).skin == skin).all() and skin[..., 3].any()
    json, texture = (File(name, (tmp_path / name).read_bytes()) for name in ("me.json", "me.skin.png"))
    with pytest.raises(PlayerfaceError, match=r"^me\.json: .*me\.skin\.png"):
        files.open_upload(editing, [json])
    files.open_upload(editing, [texture, json])
    editing.use_texture(False)
    assert editing.now.character.skin is None
    editing.use_texture(True)
    assert editing.now.photo is None and editing.now.value(NOSE) == 0.25 and (editing.now.character.skin == skin).all()


def test_a_group_photo_warns_and_lets_the_player_choose(editing, portraits):
    pair = np.hstack([np.asarray(picture) for picture in portraits[0][:2]])
    Image.fromarray(pair).save(file := io.BytesIO(), "PNG")
    editing.open_photo("us.png", file.getvalue())
    assert editing.now.photo.faces == 2 and "2 faces" in editing.now.photo.sitting.warnings[-1]
    colours = []
    for number in 1, 2:
        editing.choose_face(number)
        colours.append(editing.now.character.params.colours)
    assert not torch.allclose(*colours, atol=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda editing: files.open_upload(editing, [File("a.jpg", b"")]), "^a.jpg: not a picture"),
        (lambda editing: files.open_upload(editing, [File("a.json", b"[")]), "^a.json: not a character"),
        (lambda editing: files.open_upload(editing, [File("../a.json", b"{}")]), "not a file's name"),
        (lambda editing: files.open_upload(editing, [File("a.jpg", b""), File("b.jpg", b"")]), "one photo"),
        (lambda editing: editing.move(NOSE, float("nan")), "from 0 to 1"),
        (lambda editing: editing.move(Control("identity", "tail"), 0.5), "nothing named 'tail'"),
        (lambda editing: editing.wear("mullet"), "no hairstyle named"),
        (lambda editing: editing.move_landmark(0, 0, 0), "only an imported rig"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(editing, change, message):
    before = editing.now
    with pytest.raises(PlayerfaceError, match=message):
        change(editing)
    assert editing.now is before and not editing.past


def test_every_slider_that_has_an_effect_is_under_its_part(default_rig):
    groups = slider_groups(default_rig)
    shown = [name for bones in groups.values() for sliders in bones.values() for name in sliders]
    assert sorted(shown) == sorted(np.array(default_rig.slider_names)[default_rig.free])
    assert "Other" not in groups and "Eyebrow head" in groups["Brows"] and "Forehead" in groups["Head"]
