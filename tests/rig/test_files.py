from dataclasses import replace

import pytest

from playerface.bundle import Bundle
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig, save_rig
from playerface.rig.storage import DEFAULT_RIG


def test_the_shipped_rig_is_small(default_rig):
    assert DEFAULT_RIG.stat().st_size < 8e6
    assert len(default_rig.mesh.triangles) < 20_000


def test_a_saved_rig_comes_back_the_same(default_rig, tmp_path):
    save_rig(default_rig, tmp_path / "rig")
    loaded = load_rig(tmp_path / "rig")
    assert (loaded.fingerprint, loaded.description) == (default_rig.fingerprint, default_rig.description)
    assert loaded.arkit.offsets.equal(default_rig.arkit.offsets)


def test_a_changed_rig_has_another_fingerprint(default_rig, tmp_path):
    bundle = Bundle.load(DEFAULT_RIG, "rig")
    drives = bundle.tensors["skeleton.drives"] * 2
    replace(bundle, tensors={**bundle.tensors, "skeleton.drives": drives}).save(tmp_path / "rig")
    assert load_rig(tmp_path / "rig").fingerprint != default_rig.fingerprint


def test_an_incomplete_rig_is_refused(tmp_path):
    bundle = Bundle.load(DEFAULT_RIG, "rig")
    del bundle.tensors["mesh.weights"]
    bundle.save(tmp_path / "rig")
    with pytest.raises(PlayerfaceError, match="incomplete"):
        load_rig(tmp_path / "rig")
