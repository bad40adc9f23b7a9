import io
from dataclasses import replace

import numpy as np
import pygltflib
import pytest
import torch
from PIL import Image
from scipy.spatial import KDTree

from playerface.bundle import Bundle
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig, random_faces, save_rig, write_glb
from playerface.rig.storage import DEFAULT_RIG


def test_the_shipped_rig_is_small(default_rig):
    assert DEFAULT_RIG.stat().st_size < 7e6
    assert len(default_rig.mesh.triangles) < 20_000


def test_a_saved_rig_comes_back_the_same(default_rig, tmp_path):
    save_rig(default_rig, tmp_path / "rig")
    loaded = load_rig(tmp_path / "rig")
    assert (loaded.fingerprint, loaded.description) == (default_rig.fingerprint, default_rig.description)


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


def test_a_glb_holds_the_characters_shape_expressions_and_colours(default_rig, tmp_path):
    face = random_faces(default_rig, 1, torch.Generator().manual_seed(0))
    face.expression[:] = torch.linspace(0, 0.5, 22)
    face.colours[0, 0] = torch.tensor([0.4, 0.26, 0.19])
    write_glb(default_rig, face, tmp_path / "face.glb")
    file = pygltflib.GLTF2.load(tmp_path / "face.glb")

    def data(view):
        return file.binary_blob()[file.bufferViews[view].byteOffset :][: file.bufferViews[view].byteLength]

    def read(accessor, dtype="<f4"):
        return np.frombuffer(data(file.accessors[accessor].bufferView), dtype).reshape(
            file.accessors[accessor].count, -1
        )

    mesh = file.meshes[0]
    primitive = mesh.primitives[0]
    assert mesh.extras["targetNames"] == default_rig.expression_names
    offsets = np.array([read(target["POSITION"]) for target in primitive.targets])
    positions = read(primitive.attributes.POSITION) + np.tensordot(mesh.weights, offsets, 1)
    expected = default_rig.vertices(face)[0][default_rig.mesh.triangles.flatten()]
    np.testing.assert_allclose(positions[read(primitive.indices, "<u4")[:, 0]], expected, atol=1e-6)

    texture = file.textures[file.materials[0].pbrMetallicRoughness.baseColorTexture.index]
    picture = Image.open(io.BytesIO(data(file.images[texture.source].bufferView)))
    forehead = KDTree(positions).query((0, 0.04, 0.025))[1]
    texel = picture.getpixel(
        tuple(int(value) for value in read(primitive.attributes.TEXCOORD_0)[forehead] * picture.size)
    )
    np.testing.assert_allclose(np.array(texel) / 255, face.colours[0, 0], atol=0.04)


def test_a_glb_holds_one_character(default_rig, tmp_path):
    with pytest.raises(PlayerfaceError, match="one character"):
        write_glb(default_rig, default_rig.neutral(2), tmp_path / "two.glb")
