import pytest

from playerface.cli.main import main
from playerface.rig import dressed, write_glb
from playerface.rig.kit import Kit

from .characters import extreme


@pytest.fixture(scope="session")
def character(default_rig):
    return extreme(default_rig, textured=True)


@pytest.fixture(scope="session")
def character_glb(default_rig, character, tmp_path_factory):
    path = tmp_path_factory.mktemp("character") / "extreme.glb"
    write_glb(dressed(default_rig, character.hairstyle, character.skin), character.params, path)
    return path


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game") / "kit"
    assert main(["export", "--out", str(folder / "head.glb")]) == 0
    return Kit(folder / "head.glb", folder / "head.table.json", folder / "head.textures")
