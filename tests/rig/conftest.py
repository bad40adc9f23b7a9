import pytest

from playerface.rig import CharacterRenderer


@pytest.fixture(scope="session")
def character_renderer(default_rig):
    return CharacterRenderer(default_rig)
