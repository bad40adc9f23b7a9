from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from playerface.prepare.rendered import prepare_rendered
from playerface.rig import CharacterRenderer, load_rig, random_faces
from playerface.training.run import train
from playerface_data.pictures import as_pixels


@pytest.fixture(autouse=True, scope="session")
def no_account_and_no_weights(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("WANDB_API_KEY", "WANDB_MODE", "WANDB_IDENTITY_TOKEN_FILE"):
            patch.delenv(name, raising=False)
        patch.setenv("NETRC", str(tmp_path_factory.mktemp("home") / "netrc"))
        patch.setenv("PLAYERFACE_WEIGHTS", str(tmp_path_factory.mktemp("weights")))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party test material in ../shared")
    return folder


@pytest.fixture(scope="session")
def default_rig():
    return load_rig()


@pytest.fixture(scope="session")
def rendered_store(default_rig, tmp_path_factory):
    return prepare_rendered(default_rig, tmp_path_factory.mktemp("stores") / "rendered", count=96, size=128, seed=5)


@pytest.fixture(scope="session")
def portraits(default_rig):
    """Six different people as a camera might show them, and their landmarks in pixels."""
    people = random_faces(default_rig, 6, torch.Generator().manual_seed(11))
    people = people._replace(expression=people.expression * 0)
    with torch.no_grad():
        drawn = CharacterRenderer(default_rig)(people, 256, "portrait")
    return [Image.fromarray(pixels) for pixels in as_pixels(drawn.image)], np.asarray(drawn.landmarks) * 256


@pytest.fixture(scope="session")
def tiny_run(rendered_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    train("pokerface/tiny", [f"data.root={rendered_store.root}", f"run.dir={folder}"])
    return folder
