import json

import numpy as np
import pytest
import torch
import yaml

from playerface.cli.main import main
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig, random_faces
from playerface.rig.mesh import Piece
from playerface.rigging.expressions import EYE_CLOSE, JAW_OPEN
from playerface.rigging.faults import find_faults
from playerface.rigging.studio import front_landmarks, import_rig, with_landmarks
from playerface.rigging.studio.morph_names import expression_morphs, identity_morphs
from playerface.rigging.studio.slider_file import parse_slider_file
from playerface.rigging.studio.transfer import rest_landmarks
from playerface.training.run import train


def playerface(*arguments):
    return main([str(argument) for argument in arguments])


def millimetres_moved(rig, slider=None, to=1.0, expression=None):
    """[68, 3]"""
    params = rig.neutral(2)
    if slider:
        params.identity[1, rig.slider_names.index(slider)] = to
    if expression is not None:
        params.expression[1, expression] = 1
    before, after = rig.anchors.points(rig.vertices(params, subset=rig.anchors.vertices))[:, :68].numpy()
    return 1000 * (after - before)


def test_a_bare_head_in_other_units_gets_the_papers_bones_in_the_right_places(bare, default_rig):
    assert bare.slider_names == default_rig.slider_names
    assert bare.free.equal(default_rig.free)
    assert bare.identity_modes.equal(default_rig.identity_modes * bare.free)
    misses = np.linalg.norm((rest_landmarks(bare) - rest_landmarks(default_rig))[17:, :2], axis=1)
    assert misses.mean() < 0.0025
    assert {Piece.EYE, Piece.TEETH} <= set(bare.mesh.pieces.tolist())


def test_transferred_expressions_part_the_lips_and_shut_the_lids(bare):
    opened, blinked = millimetres_moved(bare, expression=JAW_OPEN), millimetres_moved(bare, expression=EYE_CLOSE)
    assert opened[66, 1] < -12
    assert abs(opened[62, 1]) < 3
    assert blinked[43, 1] < -5
    assert not bare.mesh.blendshapes[:, bare.mesh.pieces == Piece.EYE].any()


def test_own_bones_and_morphs_are_kept_and_listed(boned, studio):
    written = yaml.safe_load((studio / "boned.sliders.yaml").read_text())
    assert written["automatic_bones"] is False
    assert written["sliders"]["NoseLength"] == {"morphs": {"NoseLength": [-1, 1]}}
    assert written["expressions"]["eye_close"] == {"eyeBlinkLeft": 1, "eyeBlinkRight": 1}
    wider = millimetres_moved(boned, "mouth_corner.tx")
    assert wider[54, 0] > 1
    assert wider[48, 0] == pytest.approx(-wider[54, 0], abs=0.3)
    assert millimetres_moved(boned, "NoseLength", 0)[30, 2] < -3
    people = random_faces(boned, 8, torch.Generator().manual_seed(0))
    assert people.identity[:, boned.free].std(0).mean() > 0.055


def test_an_edited_slider_file_is_obeyed_and_left_alone(boned, boned_model, tmp_path):
    corner = next(name for name in boned.description.joint_names if name.startswith("mouth_corner"))
    text = f"""
face: {{right_eye: [-0.1, -1.2, 160], left_eye: [6.1, -1.2, 160], mouth: [3, -2.5, 153.4]}}
sliders:
  one corner: {{bones: {{{corner}: {{ty: 2}}}}, range: 2}}

  both: {{bones: {{{corner}: {{ty: 2}}}}, mirror: true}}
  nose: {{morphs: {{NoseLength: [0, 1]}}}}
  held: {{morphs: {{NoseLength: [-1, 1]}}, locked: true}}
""".replace("\n", "\r\n").encode("utf-8-sig")
    (tmp_path / "mine.yaml").write_bytes(text)
    (out,) = import_rig(boned_model, tmp_path / "mine.safetensors", tmp_path / "mine.yaml")
    rig = load_rig(out)
    assert (tmp_path / "mine.yaml").read_bytes() == text
    assert dict(zip(rig.slider_names, rig.free.tolist(), strict=True)) == {
        "one corner": True, "both": True, "nose": True, "held": False
    }  # fmt: skip
    one, both = (millimetres_moved(rig, name)[[48, 54], 1] for name in ("one corner", "both"))
    assert both.min() > 0.7
    assert sorted(one) == pytest.approx([0, 2 * both.mean()], abs=0.3)
    assert not millimetres_moved(rig, "nose", 0).any()
    assert millimetres_moved(rig, "nose")[30, 2] > 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sliders: {a: {bone: {}}}", "sliders/a/bone"),
        ("sliders: {a: {range: .nan}}", "sliders/a/range"),
        ("sliders: [", "not valid YAML"),
        ("- 1", "top"),
    ],
)
def test_a_bad_slider_file_names_its_key(text, cause):
    with pytest.raises(PlayerfaceError, match=f"mine.yaml: .*{cause}"):
        parse_slider_file(text.encode(), "mine.yaml")


def test_morphs_are_known_by_the_names_that_tools_give():
    names = ["blendShape1.eyeBlink_L", "blendShape1.eyeBlink_R", "Jaw_Open", "eyeWideLeft", "ChinWidth", "Talk"]
    assert expression_morphs(names) == {"eye_close": dict.fromkeys(names[:2], 1), "jaw_open": {"Jaw_Open": 0.75}}
    assert identity_morphs(names) == ["ChinWidth"]


def test_corrected_landmarks_move_the_bones(bare):
    landmarks = front_landmarks(bare)
    landmarks[17:27, 1] += 0.006
    corrected = with_landmarks(bare, landmarks)
    assert corrected.fingerprint != bare.fingerprint
    assert (corrected.skeleton.pivots - bare.skeleton.pivots)[:, 1].max() == pytest.approx(0.006, abs=5e-4)
    with pytest.raises(PlayerfaceError, match="landmarks"):
        with_landmarks(bare, landmarks * np.nan)


def test_the_check_finds_a_blink_and_a_jaw_that_do_nothing(boned, studio):
    rig = load_rig(studio / "boned.safetensors")
    rig.free[20:] = False
    assert not any("eye_close" in fault.text or fault.serious for fault in find_faults(rig))
    rig.mesh.blendshapes[[EYE_CLOSE, JAW_OPEN]] = rig.shapes[[EYE_CLOSE, JAW_OPEN]] = 0
    report = "\n".join(map(str, find_faults(rig)))
    assert "move nothing: eye_close, jaw_open" in report
    assert "eye_close leaves 100%" in report
    assert "jaw_open does not lower" in report


def test_create_works_at_once_and_other_rigs_files_are_refused(bare, portraits, studio, tiny_run, tmp_path, capsys):
    portraits[0][0].save(tmp_path / "me.png")
    create = "create", tmp_path / "me.png", "--out", tmp_path / "out", "--rig", studio / "bare.safetensors"
    assert playerface(*create) == 0
    character = json.loads((tmp_path / "out/me.json").read_text())
    assert character["rig"] == {"name": "bare", "fingerprint": bare.fingerprint}
    assert np.std([*character["identity"].values()]) > 0.03
    assert playerface(*create, "--model", tiny_run / "model.safetensors") == 1
    assert "made for the rig default" in capsys.readouterr().err
    assert playerface("render", tmp_path / "out/me.json", "--out", tmp_path / "again.png") == 1
    assert "made for the rig bare" in capsys.readouterr().err


def test_a_rig_with_its_own_sliders_trains(boned, studio, rendered_store, portraits, tmp_path):
    rig = studio / "boned.safetensors"
    train("pokerface/tiny", [f"data.root={rendered_store.root}", f"run.dir={tmp_path / 'run'}", f"model.rig={rig}"])
    portraits[0][0].save(tmp_path / "me.png")
    model = tmp_path / "run/model.safetensors"
    assert playerface("create", tmp_path / "me.png", "--out", tmp_path / "out", "--rig", rig, "--model", model) == 0
    assert [*json.loads((tmp_path / "out/me.json").read_text())["identity"]] == boned.slider_names


def test_a_slider_file_for_another_model_is_refused_by_key(boned_model, tmp_path):
    (tmp_path / "rig.sliders.yaml").write_text("pieces: {Cards01: hair}")
    with pytest.raises(PlayerfaceError, match=r"rig.sliders.yaml: pieces: .* named 'Cards01'"):
        import_rig(boned_model, tmp_path / "rig.safetensors")


def test_what_cannot_be_imported_is_refused_and_nothing_is_written(exported, studio, tmp_path, capsys):
    triangle = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    (tmp_path / "flat.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
    flat = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "flat.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [triangle],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    for name, content, cause in (
        ("flat.gltf", json.dumps(flat).encode(), "no face shows"),
        ("cut.glb", (studio / "default.glb").read_bytes()[:500_000], "cut short"),
        ("hero.fbx", b"Kaydara", "export it as GLB"),
    ):
        (tmp_path / name).write_bytes(content)
        assert playerface("rig", "import", tmp_path / name, "--out", tmp_path / "out/rig.safetensors") == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert playerface("rig", "import", studio / "default.glb", "--out", studio / "default.glb") == 1
