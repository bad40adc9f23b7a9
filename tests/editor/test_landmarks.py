import numpy as np
import pytest

from playerface.editor import files
from playerface.editor.pictures import Chart
from playerface.editor.state import Control, Editing
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig, write_glb
from playerface.rig.params import IRIS
from playerface.rigging.studio import import_rig
from playerface_data.landmarks import LEFT_EYE, NOSE_TIP

RIGHT_BROW_END, LEFT_BROW_END = 21, 22


def test_a_corrected_landmark_moves_its_bone_in_the_saved_rig(default_rig, tmp_path):
    write_glb(default_rig, default_rig.neutral(), tmp_path / "head.glb")
    import_rig(tmp_path / "head.glb", tmp_path / "head.safetensors", automatic=True)
    editing = Editing(rig := load_rig(tmp_path / "head.safetensors"))
    before, slider = editing.now.landmarks, Control("identity", "eyebrow_head.ty")
    editing.move(slider, 0.75)

    editing.move_landmark(NOSE_TIP, 0.02, before[NOSE_TIP, 1])
    assert not editing.now.landmarks_moved
    x, y = before[RIGHT_BROW_END] + (0, 0.004)
    editing.move_landmark(RIGHT_BROW_END, x, y)
    assert editing.now.landmarks[LEFT_BROW_END].tolist() == [-x, y]
    with pytest.raises(PlayerfaceError, match="rig again first"):
        files.rig_file(editing.now)

    editing.rig_again()
    (tmp_path / "new").write_bytes(files.rig_file(editing.now).content)
    saved = load_rig(tmp_path / "new")
    assert saved.fingerprint == editing.now.rig.fingerprint != rig.fingerprint and editing.now.value(slider) == 0.75
    assert editing.now.character.params.colours.equal(saved.neutral().colours)
    joints = rig.skeleton.drives[rig.slider_names.index(slider.name)].any(1)
    assert (saved.skeleton.pivots - rig.skeleton.pivots)[joints, 1].tolist() == pytest.approx([0.004] * 2, abs=0.001)
    editing.undo()
    assert editing.now.rig is rig and editing.now.landmarks_moved


def test_the_chart_shows_the_face_where_its_points_are(default_rig):
    chart, anchors = Chart(default_rig), default_rig.anchors
    eye = anchors.points(default_rig.mesh.rest[anchors.vertices])[LEFT_EYE, :2].numpy().mean(0)
    picture = np.asarray(chart.picture()) / 255
    x, y = (len(picture) * chart.fractions(eye)).astype(int)
    iris = default_rig.neutral().colours[0, IRIS].numpy()
    assert np.abs(picture[y - 9 : y + 9, x - 9 : x + 9].mean((0, 1)) - iris).max() < 0.15
    assert chart.metres(chart.fractions(eye)) == pytest.approx(eye, abs=1e-6)
