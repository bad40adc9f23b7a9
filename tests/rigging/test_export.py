"""A player, written back into the studio's own file."""

import numpy as np
import pytest
import torch

from playerface.rig import dressed, write_glb
from playerface.rig.document.reading import read_document
from playerface.rig.mesh import Piece
from playerface.rig.params import SKIN
from playerface.rigging.expressions import EYE_CLOSE, JAW_OPEN
from playerface.rigging.studio.model import Model, texels_at
from playerface.rigging.studio.slider_file import parse_slider_file
from playerface.rigging.studio.transfer import rest_landmarks

from ..engine.peers import Pose, blender_triangles, validator_messages


def written(rig, params, path):
    write_glb(rig, params, path)
    return Model.of(read_document(path)).moved(rig.source.to_head.numpy())


@pytest.fixture(scope="module", params=["boned", "avatar"])
def extreme(request, tmp_path_factory):
    rig, path = request.getfixturevalue(request.param), tmp_path_factory.mktemp("extreme") / "extreme.glb"
    params = rig.neutral()
    params.identity[:] = torch.rand(params.identity.shape, generator=torch.Generator().manual_seed(0)).round()
    params.colours[0, SKIN] = torch.tensor([0.82, 0.67, 0.58])
    return rig, params, path, written(rig, params, path)


def test_it_is_valid_and_keeps_all_that_the_studio_made(extreme):
    rig, _, path, model = extreme
    original = Model.of(rig.source.document)
    assert model.morph_names == original.morph_names
    for kept in ("uv", "triangles", "nodes", "materials"):
        np.testing.assert_array_equal(getattr(model, kept), getattr(original, kept))
    np.testing.assert_array_equal(model.influences(), original.influences())
    body = rig.source.follows.numpy() < 0
    np.testing.assert_allclose(model.vertices[body], original.moved(model.frame).vertices[body], atol=1e-5)
    assert validator_messages(path, warnings=False) == []


def test_blender_shows_our_vertices_at_rest_and_in_a_blink_with_an_open_jaw(extreme):
    rig, params, path, model = extreme
    expressions = parse_slider_file(rig.source.slider_file.numpy().tobytes(), "").expressions
    acting = params._replace(expression=params.expression.index_fill(1, torch.tensor([EYE_CLOSE, JAW_OPEN]), 1))
    poses = Pose(), Pose(morphs=expressions["eye_close"] | expressions["jaw_open"])
    follows, original = rig.source.follows.numpy(), Model.of(rig.source.document).moved(model.frame)
    drawn = np.linalg.norm(original.vertices - rig.mesh.rest.numpy()[follows], axis=1) < 1e-5
    for face, meshes in zip((params, acting), blender_triangles(path, *poses), strict=True):
        theirs = np.concatenate([meshes[model.name(node)] for node in np.unique(model.nodes)])
        theirs = theirs @ model.frame[:, :3].T + model.frame[:, 3]
        ours = rig.vertices(face)[0].numpy()[follows[model.triangles]]
        assert np.linalg.norm(theirs - ours, axis=-1)[drawn[model.triangles]].max() < 1e-4


def test_an_eye_still_turns_about_its_centre(avatar, tmp_path):
    params = avatar.neutral(2)
    params.identity[1, avatar.slider_names.index("eye.tx")] = 1
    before, after = (written(avatar, params.rows(slice(row, row + 1)), tmp_path / "eyes.glb") for row in range(2))
    bone = [node["name"] for node in after.document.all("nodes")].index("LeftEye")
    np.testing.assert_allclose(after.pivots[bone] - before.pivots[bone], (0.0035, 0, 0), atol=4e-4)


def test_the_hands_take_the_skin_colour_and_tan_trousers_do_not(avatar, tmp_path):
    params = avatar.neutral()
    params.colours[0, SKIN] = torch.tensor([0.82, 0.67, 0.58])
    model, original = written(avatar, params, tmp_path / "pale.glb"), Model.of(avatar.source.document)
    change = texels_at(model.pictures[0], model.uv)[:, :3] - texels_at(original.pictures[0], model.uv)[:, :3].astype(
        int
    )
    x, y, _ = model.vertices.T
    assert change[np.abs(x) > 0.7].mean() > 50
    assert np.abs(change[(y < -0.8) & (y > -1.3)]).mean() < 3


def test_a_photos_skin_reaches_the_studios_texture(bare, tmp_path):
    stained = np.full((64, 64, 4), (40, 128, 128, 255), np.uint8)
    plain, model = (written(rig, bare.neutral(), tmp_path / "skin.glb") for rig in (bare, dressed(bare, skin=stained)))
    on_nose = np.linalg.norm(model.vertices - rest_landmarks(bare)[30], axis=1) < 0.006
    on_nose &= bare.mesh.pieces.numpy()[bare.source.follows] == Piece.SKIN
    before, after = (texels_at(one.pictures[0], one.uv[on_nose]).mean(0) for one in (plain, model))
    assert after[0] / before[0] == pytest.approx(40 / 128, abs=0.06)
    assert after[1] / before[1] == pytest.approx(1, abs=0.12)
