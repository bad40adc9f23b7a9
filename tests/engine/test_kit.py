import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from playerface.character.file import Character, read_character, write_character
from playerface.rig import Rig
from playerface.rig.kit import write_kit
from playerface.rig.morphs import IdentityMorphs
from playerface.rig.rig import Description

from .characters import BLINK_AND_JAW, MILLIMETRE, extreme, furthest, our_triangles
from .from_the_doc import Player, for_unity, for_unreal, inverse_binds_with_identity
from .glb import Glb
from .peers import Pose, blender_triangles, godot_triangles, validator_messages


@pytest.fixture
def player(default_rig, character, kit, tmp_path):
    write_character(tmp_path / "me.json", default_rig, character, "")
    return Player(kit.table, tmp_path / "me.json")


def triangles_of(player, glb, morphs=None):
    return glb.triangles(
        player.meshes(), player.morphs() | (morphs or {}), glb.world(player.pose()) @ glb.inverse_binds
    )


def test_the_kit_is_valid(kit):
    assert validator_messages(kit.glb) == []


def test_the_doc_gives_our_vertices_for_every_hairstyle(default_rig, kit, tmp_path):
    glb, path = Glb(kit.glb), tmp_path / "me.json"
    for seed, hairstyle in enumerate(default_rig.hairstyle_names):
        write_character(path, default_rig, extreme(default_rig, hairstyle, seed), "")
        expected = our_triangles(default_rig, read_character(path, default_rig), BLINK_AND_JAW)
        assert furthest(triangles_of(Player(kit.table, path), glb, BLINK_AND_JAW), expected) < 0.001 * MILLIMETRE
        assert path.stat().st_size < 10_000


def test_the_doc_fills_in_what_a_file_leaves_out(default_rig, kit, tmp_path, request):
    old = json.loads((request.config.rootpath / "tests/released/character-v1.json").read_text())
    old["identity"] = dict([*old["identity"].items()][::2])
    (path := tmp_path / "old.json").write_text(json.dumps(old))
    expected = our_triangles(default_rig, read_character(path, default_rig))
    assert furthest(triangles_of(Player(kit.table, path), Glb(kit.glb)), expected) < 0.001 * MILLIMETRE


def test_untouched_the_kit_is_the_neutral_head(default_rig, kit):
    expected = default_rig.mesh.rest[default_rig.mesh.triangles].numpy()
    assert furthest(Glb(kit.glb).triangles(["character"]), expected) < 0.001 * MILLIMETRE


def test_blender_following_the_doc_gives_our_vertices(default_rig, character, kit, player):
    glb, pose = Glb(kit.glb), player.pose()
    moves = {
        name: (np.linalg.inv(unbind) @ np.linalg.inv(glb.rest[name]) @ pose[name] @ unbind).tolist()
        for name, unbind in zip(glb.joints, glb.inverse_binds, strict=True)
    }
    (found,) = blender_triangles(kit.glb, Pose(player.morphs() | BLINK_AND_JAW, moves))
    expected = our_triangles(default_rig, character, BLINK_AND_JAW)
    assert furthest(np.concatenate([found[mesh] for mesh in player.meshes()]), expected) < 0.1 * MILLIMETRE


def test_godot_following_the_doc_gives_our_vertices(default_rig, character, kit, player, tmp_path):
    found = godot_triangles(kit.glb, BLINK_AND_JAW, kit.table, tmp_path / "me.json")
    assert found.keys() == {"character", "hair_waves"}
    expected = our_triangles(default_rig, character, BLINK_AND_JAW)
    assert furthest(np.concatenate([found["character"], found["hair_waves"]]), expected) < 0.1 * MILLIMETRE


def test_the_identity_can_go_into_the_inverse_bind_matrices(default_rig, character, kit, player):
    glb = Glb(kit.glb)
    skinning = glb.world(glb.rest) @ inverse_binds_with_identity(glb, player.pose())
    found = glb.triangles(player.meshes(), player.morphs(), skinning)
    assert furthest(found, our_triangles(default_rig, character)) < 0.01 * MILLIMETRE


@pytest.mark.parametrize(
    ("convert", "axes"),
    [(for_unity, np.diag([-1, 1, 1, 1])), (for_unreal, np.diag([100, 100, 100, 1])[[0, 2, 1, 3]])],
)
def test_an_engines_row_is_the_same_transform_in_its_axes(player, convert, axes):
    for transform in player.transforms().values():
        expected = axes @ transform.matrix() @ np.linalg.inv(axes)
        np.testing.assert_allclose(convert(transform).matrix(), expected, atol=1e-9)


def test_the_doc_gives_our_textures(character_glb, player):
    glb, (colour, roughness) = Glb(character_glb), player.texture()
    # Ours went through JPEG, whose errors cancel within each of its blocks.
    errors = (colour - glb.picture("baseColorTexture")).reshape(96, 16, 96, 16, 3).mean((1, 3))
    assert np.abs(errors).max() < 0.015
    assert np.abs(roughness[::2, ::2] - glb.picture("metallicRoughnessTexture")[..., 1]).mean() < 0.01


def test_the_doc_covers_a_rig_with_its_own_joints_and_identity_morphs(default_rig, tmp_path):
    base, joints = default_rig, [f"Bone {number}" for number in range(49)]
    named = Description(
        "own", base.slider_names, base.expression_names, [], joint_names=joints, morph_names=[*"abcdef"]
    )
    random = torch.Generator().manual_seed(0)
    ends = torch.rand(2, 261, 6, generator=random) * (torch.rand(2, 261, 6, generator=random) < 0.01)
    parts = base.mesh, base.skeleton, base.anchors, base.surface, base.identity_modes
    rig = Rig(named, *parts, morphs=IdentityMorphs(ends, base.traits.shapes))
    face = rig.neutral()._replace(identity=torch.rand(1, 261, generator=random))
    write_character(tmp_path / "me.json", rig, Character(face), "")

    kit = write_kit(rig, tmp_path / "own.glb")
    glb, expected = Glb(kit.glb), rig.vertices(face)[0, rig.mesh.triangles].numpy()
    assert glb.joints == joints
    assert furthest(triangles_of(Player(kit.table, tmp_path / "me.json"), glb), expected) < 0.02 * MILLIMETRE


def test_a_name_in_a_rig_cannot_lead_out_of_the_kits_folder(default_rig, tmp_path):
    rig = default_rig
    named = replace(rig.description, hairstyle_names=[], trait_names=[f"/../../{name}" for name in rig.trait_names])
    rig = Rig(named, rig.mesh, rig.skeleton, rig.anchors, rig.surface, rig.identity_modes, rig.traits)
    kit = write_kit(rig, tmp_path / "kit/head.glb")
    assert {path.parent for path in tmp_path.rglob("*.png")} == {kit.textures}
    assert len([*kit.textures.iterdir()]) == 3 + len(rig.traits.marking)
