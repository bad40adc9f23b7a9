"""Studios' models, made from the default character's own GLB."""

import numpy as np
import pytest

from playerface.rig import load_rig, write_glb
from playerface.rig.document.reading import read_document
from playerface.rig.document.writing import as_glb
from playerface.rigging.studio import import_rig


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    return tmp_path_factory.mktemp("studio")


@pytest.fixture(scope="session")
def exported(default_rig, studio):
    write_glb(default_rig, default_rig.neutral(), studio / "default.glb")
    return read_document(studio / "default.glb")


def in_centimetres_with_z_up(document):
    (scene,) = document.all("scenes")
    stage = {"children": scene["nodes"], "scale": [100] * 3, "rotation": [0.5**0.5, 0, 0, 0.5**0.5]}
    scene["nodes"] = [document.append("nodes", stage | {"translation": [3, 0, 160]})]


@pytest.fixture(scope="session")
def boned_model(exported, studio):
    """With facial bones, ARKit's morphs, and one identity morph."""
    document = exported.copy()
    mesh = document.all("meshes")[0]
    (primitive,) = mesh["primitives"]
    points = document.floats(primitive["attributes"]["POSITION"])
    longer = np.exp(-np.square((points - (0, -0.035, 0.04)) / 0.015).sum(1, keepdims=True)) * (0, 0, 0.006)
    still = document.add_array(np.zeros_like(points), {"type": "VEC3"})
    moves = document.add_array(longer.astype("<f4"), {"type": "VEC3"})
    primitive["targets"].append({"POSITION": moves, "NORMAL": still})
    mesh["extras"]["targetNames"].append("NoseLength")
    mesh.pop("weights", None)
    in_centimetres_with_z_up(document)
    (studio / "boned.glb").write_bytes(as_glb(document))
    return studio / "boned.glb"


@pytest.fixture(scope="session")
def bare_model(exported, studio):
    """With no bones, morphs or names."""
    document = exported.copy()
    del document.json["skins"]
    for item in (*document.all("nodes"), *document.all("meshes"), *document.primitives()):
        for key in ("skin", "name", "weights", "targets", "extras"):
            item.pop(key, None)
        for key in ("JOINTS_0", "WEIGHTS_0"):
            item.get("attributes", {}).pop(key, None)
    in_centimetres_with_z_up(document)
    (studio / "bare.glb").write_bytes(as_glb(document))
    return studio / "bare.glb"


def imported(model, folder):
    return load_rig(import_rig(model, folder / f"{model.stem}.safetensors")[0])


@pytest.fixture(scope="session")
def boned(boned_model, studio):
    return imported(boned_model, studio)


@pytest.fixture(scope="session")
def bare(bare_model, studio):
    return imported(bare_model, studio)


@pytest.fixture(scope="session")
def avatar(shared, studio):
    return imported(shared / "rigs/valid/Black_M_1_Casual.glb", studio)
