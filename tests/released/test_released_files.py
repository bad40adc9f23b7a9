"""Files as version 0.1.0 wrote them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from playerface.bundle import Bundle
from playerface.character.portrait import Shot, render_character
from playerface.character.predictor import load_predictor
from playerface.errors import PlayerfaceError
from playerface.rig import load_rig
from playerface.rig.storage import DEFAULT_RIG
from playerface.training.run import train

CHARACTER = Path(__file__).with_name("character-v1.json")


@pytest.fixture(scope="module")
def plain_rig(tmp_path_factory):
    path, bundle = tmp_path_factory.mktemp("rigs") / "plain", Bundle.load(DEFAULT_RIG, "rig")
    tensors = {name: value for name, value in bundle.tensors.items() if not name.startswith(("traits", "hairstyles"))}
    settings = {name: bundle.settings[name] for name in ("name", "slider_names", "expression_names")}
    replace(bundle, tensors=tensors, settings=settings).save(path)
    return path


@pytest.mark.parametrize("own_rig", [False, True])
def test_a_character_looks_as_it_did(tmp_path, plain_rig, own_rig):
    render_character(CHARACTER, tmp_path / "now.png", plain_rig if own_rig else None, Shot(size=96))
    now, then = (np.array(Image.open(path), int) for path in (tmp_path / "now.png", CHARACTER.with_suffix(".png")))
    assert np.abs(now - then).mean() < 0.05


def test_a_predictor_without_appearance_serves_both_rigs(tiny_run, tmp_path, plain_rig, default_rig):
    bundle = Bundle.load(tiny_run / "model.safetensors", "pokerface")
    del bundle.settings["predictor"]["translator"]["appearance"]
    bundle.save(tmp_path / "model")
    photo = torch.rand(1, 3, 64, 64)
    one, other = (load_predictor(tmp_path / "model", rig).network(photo) for rig in (default_rig, load_rig(plain_rig)))
    assert one.identity.equal(other.identity) and (one.identity != 0.5).any()


def test_a_run_goes_on_with_its_own_encoder_and_settings(rendered_store, tmp_path, monkeypatch):
    settings = [f"data.root={rendered_store.root}", f"run.dir={tmp_path}"]
    before = Bundle.load(train("pokerface/tiny", [*settings, "trainer.max_steps=1"]), "pokerface")
    recorded = json.loads((tmp_path / "settings.json").read_text())
    del recorded["settings"]["model.optimiser"]
    (tmp_path / "settings.json").write_text(json.dumps(recorded))
    monkeypatch.setattr("playerface.training.pokerface.recogniser_bundle", lambda _: pytest.fail("took today's"))
    after = Bundle.load(train("pokerface/tiny", [*settings, "trainer.max_steps=2"]), "pokerface")
    assert (after.fingerprints, after.licences) == (before.fingerprints, before.licences)
    with pytest.raises(PlayerfaceError, match="optimiser=adam"):
        train("pokerface/tiny", [*settings, "model.optimiser=muon"])
