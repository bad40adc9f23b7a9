import importlib.util

import numpy as np
import pytest
import torch

from playerface.errors import PlayerfaceError
from playerface.perception.dlib_predictor import DlibPredictor
from playerface.rig import CharacterRenderer, random_faces
from playerface.rigging.default.character import build_default_rig
from playerface.rigging.landmark_search import DEBIAN_LANDMARK_MODEL
from playerface_data.landmarks import JAW
from playerface_data.pictures import as_pixels

pytestmark = pytest.mark.skipif(
    importlib.util.find_spec("dlib") is None or not DEBIAN_LANDMARK_MODEL.is_file(),
    reason="needs dlib and its 68-point predictor",
)


@pytest.mark.skipif(importlib.util.find_spec("anny") is None, reason="needs MakeHuman's data from the anny package")
def test_the_code_rebuilds_the_shipped_rig(default_rig):
    """To within rounding: other versions of the libraries may change the last bits, and so the fingerprint."""
    rebuilt = build_default_rig(DEBIAN_LANDMARK_MODEL)
    shipped_faces, rebuilt_faces = (
        random_faces(rig, 2, torch.Generator().manual_seed(0)) for rig in (default_rig, rebuilt)
    )
    torch.testing.assert_close(rebuilt.vertices(rebuilt_faces), default_rig.vertices(shipped_faces), atol=5e-4, rtol=0)
    torch.testing.assert_close(rebuilt.arkit.dense(9450), default_rig.arkit.dense(9450), atol=5e-5, rtol=0)
    shipped, drawn = CharacterRenderer(default_rig)(shipped_faces, 128), CharacterRenderer(rebuilt)(rebuilt_faces, 128)
    assert (drawn.image - shipped.image).abs().mean() < 0.002
    assert (drawn.landmarks - shipped.landmarks).abs().max() < 0.004


@pytest.mark.parametrize(("turn", "features_limit", "jaw_limit"), [(0, 0.006, 0.02), (0.2, 0.01, 0.03)])
def test_landmarks_agree_with_dlib_on_renders(default_rig, turn, features_limit, jaw_limit):
    faces = random_faces(default_rig, 8, torch.Generator().manual_seed(0))
    faces.pose[:, 4] = turn
    drawn, predict = CharacterRenderer(default_rig)(faces, 224), DlibPredictor(DEBIAN_LANDMARK_MODEL)
    found = np.array([predict(np.ascontiguousarray(picture)) for picture in as_pixels(drawn.image)])
    errors = np.linalg.norm(found - drawn.landmarks.numpy(), axis=-1)
    assert np.median(errors[:, JAW.stop :]) < features_limit
    assert np.median(errors[:, JAW]) < jaw_limit


def test_a_missing_predictor_names_the_remedy(tmp_path):
    with pytest.raises(PlayerfaceError, match="libdlib-data"):
        DlibPredictor(tmp_path / "missing.dat")
