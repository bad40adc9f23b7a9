import numpy as np
import pytest
import torch
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from playerface.character.file import write_character
from playerface.cli.main import main
from playerface.errors import PlayerfaceError
from playerface.rig import dressed, random_faces, write_glb
from playerface.rig.arkit import ARKIT_NAMES
from playerface.rig.mesh import Piece
from playerface.rigging.expressions import from_arkit
from playerface_render import Topology, skin, vertex_normals

from .characters import BLINK_AND_JAW, MILLIMETRE, extreme, furthest, our_triangles
from .glb import Glb, moved_by
from .peers import Pose, blender_triangles, godot_triangles, validator_messages


def test_every_hairstyle_is_valid_small_and_in_place(default_rig, tmp_path):
    paths = [tmp_path / f"{name}.glb" for name in default_rig.hairstyle_names]
    for seed, path in enumerate(paths):
        character = extreme(default_rig, path.stem, seed)
        write_glb(dressed(default_rig, path.stem), character.params, path)
        assert furthest(Glb(path).triangles(), our_triangles(default_rig, character)) < 0.001 * MILLIMETRE
        assert path.stat().st_size < 5.5e6
    assert validator_messages(*paths) == []


def test_a_character_with_a_photos_skin_is_valid(character_glb):
    assert validator_messages(character_glb) == []


def test_joints_and_morph_targets_have_their_names(default_rig, character_glb):
    glb = Glb(character_glb)
    assert glb.morph_names() == [*default_rig.expression_names, *ARKIT_NAMES]
    assert (len(set(glb.morph_names())), len(set(glb.joints)), glb.morph_names("hair")) == (74, 49, [])
    assert [glb.parents[name] for name in ("lower_eyelid_r", "eye_r", "nose_tip")] == ["eye_r", "head", "nose_body"]
    assert glb.rest["eye_l"][0, 3] > 0 > glb.rest["eye_r"][0, 3]


def test_the_bind_pose_is_the_player(default_rig, character, character_glb):
    glb = Glb(character_glb)
    np.testing.assert_allclose(glb.world(glb.rest), np.linalg.inv(glb.inverse_binds), atol=1e-7)
    unskinned = np.concatenate([glb.corners("POSITION", mesh) for mesh in glb.meshes])
    assert furthest(unskinned, our_triangles(default_rig, character)) < 0.001 * MILLIMETRE


def test_blender_agrees_at_rest_and_with_morphs(default_rig, character, character_glb):
    names = [*default_rig.expression_names, *ARKIT_NAMES]
    everything = dict(zip(names, np.random.default_rng(0).uniform(0.2, 1, len(names)), strict=True))
    mixtures = [None, BLINK_AND_JAW, {"eye_close": 1, "jaw_open": 1}, everything, {}]
    for morphs, found in zip(mixtures, blender_triangles(character_glb, *map(Pose, mixtures)), strict=True):
        expected = our_triangles(default_rig, character, morphs)
        assert furthest(np.concatenate([found["character"], found["hair"]]), expected) < 0.1 * MILLIMETRE


def test_blender_agrees_with_bones_posed_and_after_a_reset(default_rig, character, character_glb):
    glb, mesh, random = Glb(character_glb), dressed(default_rig, character.hairstyle).mesh, np.random.default_rng(1)
    pivots = torch.cat([default_rig.skeleton.pivots, torch.ones(49, 1)], 1)[..., None]
    pivots = (default_rig.skeleton(character.params.identity)[0] @ pivots)[..., 0].numpy()
    moves = {}
    for name, pivot in zip(glb.joints, pivots, strict=True):
        linear = np.eye(4)
        linear[:3, :3] = Rotation.from_rotvec(random.normal(0, 0.2, 3)).as_matrix() * random.uniform(0.7, 1.4, 3)
        moves[name] = moved_by(pivot + random.normal(0, 0.003, 3)) @ linear @ moved_by(-pivot)
    corners, points = mesh.triangles.flatten(), torch.from_numpy(our_triangles(default_rig, character, BLINK_AND_JAW))
    points, transforms = points.view(-1, 3), torch.from_numpy(glb.world(moves)[None, :, :3]).float()
    expected = skin(points, points[None], torch.zeros(1, 1), mesh.joints[corners], mesh.weights[corners], transforms)

    posed = Pose(BLINK_AND_JAW, {name: move.tolist() for name, move in moves.items()})
    found, reset = (
        np.concatenate([one["character"], one["hair"]]) for one in blender_triangles(character_glb, posed, Pose({}, {}))
    )
    assert furthest(found, expected.view(-1, 3, 3).numpy()) < 0.1 * MILLIMETRE
    assert furthest(reset, our_triangles(default_rig, character)) < 0.1 * MILLIMETRE
    assert furthest(found, reset) > 10 * MILLIMETRE


def test_godot_agrees(default_rig, character, character_glb):
    found, expected = (
        godot_triangles(character_glb, BLINK_AND_JAW),
        our_triangles(default_rig, character, BLINK_AND_JAW),
    )
    assert furthest(np.concatenate([found["character"], found["hair"]]), expected) < 0.1 * MILLIMETRE


def test_normals_follow_the_morphs(default_rig, character, character_glb):
    worn, smiling = dressed(default_rig, character.hairstyle), character.params.expression.clone()
    smiling[0, default_rig.expression_names.index("lip_corner_pull")] = 1
    vertices = worn.vertices(character.params._replace(expression=smiling))
    expected = vertex_normals(vertices, Topology(worn.mesh.triangles))[0, worn.mesh.triangles].numpy()
    glb = Glb(character_glb)
    found = np.concatenate([glb.corners("NORMAL", mesh, {"lip_corner_pull": 1}) for mesh in glb.meshes])
    assert furthest(found, expected) < 0.025


def test_the_papers_expressions_are_sums_of_arkits(default_rig):
    shapes = dict(zip(ARKIT_NAMES, default_rig.arkit.dense(len(default_rig.mesh.rest)).numpy(), strict=True))
    assert furthest(from_arkit(shapes.__getitem__), default_rig.mesh.blendshapes.numpy()) < 0.05 * MILLIMETRE


@pytest.mark.parametrize(("side", "outwards"), [("Left", 1), ("Right", -1)])
@pytest.mark.parametrize(("way", "x", "y"), [("Out", 25, 0), ("In", -25, 0), ("Up", 0, 13), ("Down", 0, -17)])
def test_a_look_turns_one_eyeball(default_rig, side, outwards, way, x, y):
    rest, eyes = default_rig.mesh.rest.double(), default_rig.mesh.pieces == Piece.EYE
    offsets = default_rig.arkit.dense(len(rest))[ARKIT_NAMES.index(f"eyeLook{way}{side}")]
    own = eyes & (rest[:, 0] * outwards > 0)
    centre = torch.tensor([0.0304 * outwards, -0.0003, -0.001])
    before, after = ((points - centre).numpy() for points in (rest[own], (rest + offsets)[own]))
    turn, _ = Rotation.align_vectors(after, before)
    assert furthest(turn.apply(before), after) < 0.01 * MILLIMETRE
    np.testing.assert_allclose(np.degrees(np.arcsin(turn.apply([0, 0, 1])[:2])), (x * outwards, y), atol=0.1)
    assert not offsets[eyes & ~own].any()


def test_the_tongue_comes_out_past_the_lips(default_rig):
    mesh = default_rig.mesh
    moved = mesh.rest + default_rig.arkit.dense(len(mesh.rest))[ARKIT_NAMES.index("tongueOut")]
    tongue, lips = mesh.pieces == Piece.TONGUE, (mesh.pieces == Piece.SKIN) & ((mesh.rest[:, 1] + 0.068).abs() < 0.008)
    assert mesh.rest[tongue, 2].max() < mesh.rest[lips, 2].max() < moved[tongue, 2].max()


def test_a_glb_holds_the_characters_expression_and_colours(default_rig, tmp_path):
    face = random_faces(default_rig, 1, torch.Generator().manual_seed(0))
    face.expression[:] = torch.linspace(0, 0.5, 22)
    face.colours[0, 0] = torch.tensor([0.4, 0.26, 0.19])
    write_glb(default_rig, face, tmp_path / "face.glb")
    glb = Glb(tmp_path / "face.glb")
    triangles = glb.triangles()
    assert furthest(triangles, default_rig.vertices(face)[0, default_rig.mesh.triangles].numpy()) < 0.001 * MILLIMETRE

    picture, forehead = glb.picture("baseColorTexture"), KDTree(triangles.reshape(-1, 3)).query((0, 0.04, 0.025))[1]
    column, row = (glb.corners("TEXCOORD_0").reshape(-1, 2)[forehead] * len(picture)).astype(int)
    np.testing.assert_allclose(picture[row, column], face.colours[0, 0], atol=0.04)


def test_a_glb_holds_one_character(default_rig, tmp_path):
    with pytest.raises(PlayerfaceError, match="one character"):
        write_glb(default_rig, default_rig.neutral(2), tmp_path / "two.glb")


def test_export_turns_a_character_file_into_its_glb(default_rig, character, character_glb, tmp_path):
    write_character(tmp_path / "me.json", default_rig, character, "")
    assert main(["export", "--character", str(tmp_path / "me.json"), "--out", str(tmp_path / "new/me.glb")]) == 0
    found, expected = Glb(tmp_path / "new/me.glb"), Glb(character_glb)
    assert furthest(found.triangles(), expected.triangles()) < 0.01 * MILLIMETRE
    assert np.abs(found.picture("baseColorTexture") - expected.picture("baseColorTexture")).mean() < 0.002


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--out", "head.fbx"], ".onnx or .glb"),
        (["--out", "me.onnx", "--character", "me.json"], "--character"),
        (["--out", "me.glb", "--model", "model.safetensors"], "--model"),
        (["--out", "me.glb", "--character", "absent.json"], "absent.json"),
    ],
)
def test_export_refuses_in_one_line_and_writes_nothing(arguments, named, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["export", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert named in line and not any(tmp_path.iterdir())
