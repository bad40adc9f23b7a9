from dataclasses import asdict

import pytest

from playerface.config import preset_names
from playerface.errors import PlayerfaceError
from playerface.training.run import load_experiment
from playerface.training.settings import WandbConfig
from playerface.training.tracking import choose_mode


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_loads(name):
    assert load_experiment(name).run.dir == f"runs/{name}"


def test_the_papers_preset_has_the_papers_values_and_each_ablation_one_difference():
    paper = load_experiment("pokerface/paper")
    assert (paper.trainer.epochs, paper.data.pool_size, paper.model.learning_rate) == (10, 5000, 1e-4)
    assert list(asdict(paper.model.weights).values()) == [0.05, 1, 2, 2, 0.01, 1, 0.1, 0.1, 0.1, 0.1] + [0] * 7
    for name, change in ("no-aux", "predictor.auxiliary=none"), ("no-discriminator", "weights.adversarial=0"):
        changed = load_experiment("pokerface/paper", [f"model.{change}"])
        assert load_experiment(f"pokerface/paper-{name}").model == changed.model != paper.model


@pytest.mark.parametrize("text", ["001", "off", "a b: [c]", "${HOME}", "写真"])
def test_paths_stay_text(text):
    assert load_experiment("pokerface/tiny", [f"run.dir={text}"]).run.dir == text


@pytest.mark.parametrize(
    "override",
    ["model.weights.identiti=1", "trainer.max_steps=many", "data.root", "trainer.precision=16", "data.shares=[1"],
)
def test_a_bad_override_is_named(override):
    with pytest.raises(PlayerfaceError, match=override.split("=")[0].split(".")[-1]):
        load_experiment("pokerface/tiny", [override])


def test_a_users_preset_saved_by_notepad(tmp_path):
    (tmp_path / "mine.yaml").write_bytes("\ufeffbase: pokerface/cpu\r\n\r\ndata:\r\n  batch_size: 5\r\n".encode())
    data = load_experiment(str(tmp_path / "mine.yaml")).data
    assert (data.batch_size, data.size) == (5, 128)


def test_wandb_is_online_only_with_a_key(monkeypatch, tmp_path):
    assert choose_mode(WandbConfig()) == "offline"
    with pytest.raises(PlayerfaceError, match="wandb login"):
        choose_mode(WandbConfig("online"))
    (tmp_path / "netrc").write_text("machine api.wandb.ai login user password not-a-key")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert choose_mode(WandbConfig()) == "online"
    monkeypatch.setenv("WANDB_MODE", "offline")
    assert choose_mode(WandbConfig()) == "offline"
