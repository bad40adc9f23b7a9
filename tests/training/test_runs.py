import json
import subprocess
import sys
from dataclasses import fields

import pytest
import torch
from PIL import Image

from playerface.bundle import Bundle
from playerface.character.losses import LossWeights
from playerface.character.predictor import load_predictor
from playerface.errors import PlayerfaceError
from playerface.perception.parser import load_parser
from playerface.perception.recogniser import load_recogniser
from playerface.training.pokerface import PokerFaceModule
from playerface.training.run import load_experiment, train
from playerface_data.modules import NeutralPoolDataModule


@pytest.fixture
def run(rendered_store, tmp_path):
    def start(preset, *overrides):
        places = [f"data.root={rendered_store.root}", f"run.dir={tmp_path / 'run'}"]
        return train(preset, [*places, "data.workers=0", "wandb.mode=disabled", *overrides])

    return start


def state(folder):
    return torch.load(folder / "last.ckpt")["state_dict"]


def logged_steps(folder, key):
    (offline,) = folder.glob("wandb/offline-run-*")
    command = [sys.executable, "-m", "wandb", "leet", "history", "--keys", f"trainer/global_step,{key}", offline]
    rows = json.loads(subprocess.check_output(command))["rows"]
    return [row["trainer/global_step"] for row in rows if key in row]


def test_wandb_gets_every_measure_and_the_discriminator_joins_late(tiny_run):
    (offline,) = tiny_run.glob("wandb/offline-run-*/*.wandb")
    terms = [
        f"{kind}/{weight.name}"
        for kind in ("loss", "weighted_loss")
        for weight in fields(LossWeights)
        if weight.default
    ]
    norms = [f"gradient_norm/{name}" for name in ("auxiliary", "translator", "reference", "discriminator")]
    others = ["sliders/spread", "throughput/faces_per_second", "validation/landmark_error_of_mean_face"]
    assert [key for key in terms + norms + others if key.encode() not in offline.read_bytes()] == []
    assert logged_steps(tiny_run, "loss/identity") == [1, 2, 3, 4]
    assert logged_steps(tiny_run, "discriminator/accuracy") == [2, 3, 4]


def test_photos_reach_wandb_only_when_asked_for(tiny_run, run):
    def rows(folder, pattern):
        (path,) = folder.glob(pattern)
        return Image.open(path).height // 192

    logged = "wandb/offline-run-*/files/media/images/*"
    assert (rows(tiny_run, "grids/*"), rows(tiny_run, logged)) == (4, 3)
    assert rows(run("pokerface/tiny", "wandb.mode=offline", "wandb.photos=true").parent, logged) == 4


def test_a_resumed_run_equals_an_uninterrupted_one(tiny_run, run):
    halfway = state(run("pokerface/tiny", "trainer.max_steps=2").parent)
    resumed = state(run("pokerface/tiny").parent)
    torch.testing.assert_close(resumed, state(tiny_run), rtol=0, atol=0)
    changed = {name for name in resumed if not torch.equal(*map(torch.as_tensor, (resumed[name], halfway[name])))}
    owners = {name.removeprefix("predictor.").split(".")[0] for name in changed}
    assert owners == {"auxiliary", "translator", "reference", "discriminator", "pool"}
    torch.testing.assert_close(state(run("pokerface/tiny").parent), resumed, rtol=0, atol=0)
    with pytest.raises(PlayerfaceError, match=r"model\.weights\.identity"):
        run("pokerface/tiny", "model.weights.identity=9")


def test_two_processes_end_with_equal_weights(rendered_store, tmp_path):
    settings = [
        f"data.root={rendered_store.root}",
        f"run.dir={tmp_path}",
        "trainer.devices=2",
        "trainer.accelerator=cpu",
    ]
    command = [sys.executable, "-m", "playerface", "train", "pokerface/tiny", *settings, "trainer.validate_every=3"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    assert "all 2 ranks ended with equal weights" in result.stderr
    assert state(tmp_path)["pool._extra_state"] == 2 * 4
    assert [json.loads(row)["step"] for row in (tmp_path / "validation.jsonl").read_text().splitlines()] == [3, 4]


def test_every_term_reaches_its_translators_through_the_renderer(rendered_store, tiny_run):
    experiment = load_experiment("pokerface/tiny", [f"data.root={rendered_store.root}"])
    data = NeutralPoolDataModule(experiment.data)
    module = PokerFaceModule(experiment, data)
    module.load_state_dict(state(tiny_run))
    terms = module.similarity_and_regularisation(data.plain[data.batch(0)]).terms
    inputs = [translator.body[0].weight for translator in (module.predictor.translator, module.reference)]
    for name, term in terms.items():
        gradients = torch.autograd.grad(term, inputs, retain_graph=True, materialize_grads=True)
        assert [bool(gradient.any()) for gradient in gradients] == [True, name != "expression_size"], name


def test_training_fits_landmarks_better_than_the_mean_face(run):
    sizes = ["data.batch_size=6", "data.size=96", "trainer.max_steps=80", "model.learning_rate=2e-3"]
    folder = run("pokerface/tiny", *sizes, "model.decay_share=0.5").parent
    scores = json.loads((folder / "validation.jsonl").read_text())
    assert scores["landmark_error"] < 0.7 * scores["landmark_error_of_mean_face"]


def test_both_of_the_papers_phases_run_from_scratch(run, tmp_path, default_rig):
    brief = ["trainer.max_steps=1", "data.batch_size=1", "data.validation_faces=2"]
    recogniser = run("recogniser/lightcnn", *brief, f"run.dir={tmp_path / 'recogniser'}")
    parser = run("parser/resnet50", *brief, "model.start_from=", f"run.dir={tmp_path / 'parser'}")
    frozen = [f"model.recogniser={recogniser}", f"model.parser={parser}", "model.imagenet=false"]
    model = run("pokerface/paper", *brief, *frozen, "data.pool_batch_size=1", "model.discriminator_from_epoch=0")
    recogniser.unlink(), parser.unlink()
    predictor, size = load_predictor(model, default_rig)
    assert (predictor.feature_width, size) == (512, 256)
    identity = predictor(torch.rand(1, 3, 256, 256)).identity
    assert identity.isfinite().all() and (identity != 0.5).sum() > 200


def test_the_papers_preset_stops_without_its_weights(run):
    with pytest.raises(PlayerfaceError, match="lightcnn weights are missing"):
        run("pokerface/paper")


@pytest.mark.parametrize("change", ["predictor.auxiliary=none", "weights.adversarial=0", "reference_faces=all"])
def test_each_ablation_trains_another_model(run, tiny_run, change):
    heads = [
        state(folder)["reference.identity.weight"]
        for folder in (run("pokerface/tiny", f"model.{change}").parent, tiny_run)
    ]
    assert heads[0].any() and not torch.equal(*heads)


@pytest.mark.parametrize(
    ("preset", "load", "more"),
    [("recogniser/encoder", load_recogniser, ["model.teacher=shipped"]), ("parser/small", load_parser, [])],
)
def test_the_shipped_networks_train_on_from_their_weights(run, preset, load, more):
    path = run(preset, "model.start_from=shipped", "trainer.max_steps=2", "data.batch_size=4", *more)
    assert Bundle.load(path, preset.split("/")[0]).licences
    before, after = (torch.cat([p.flatten() for p in load(source).parameters()]) for source in ("shipped", str(path)))
    assert torch.cosine_similarity(before, after, 0) > 0.8 and not torch.equal(before, after)


def test_a_run_with_every_added_loss_resumes_exactly_and_refines_appearance(rendered_store, default_rig, tmp_path):
    small = ["data.batch_size=4", "data.validation_faces=4", "model.warm_up=0", "model.decay_share=0"]
    for name, steps in ("whole", 3), ("parts", 2), ("parts", 3):
        places = [f"data.root={rendered_store.root}", f"run.dir={tmp_path / name}", f"trainer.max_steps={steps}"]
        bundle = train("pokerface/verification", [*small, *places, "model.predictor.translator.width=32"])
    torch.testing.assert_close(state(tmp_path / "parts"), state(tmp_path / "whole"), rtol=0, atol=0)
    assert state(tmp_path / "whole")["smile_leak.leak"].any()
    predictor, photo = load_predictor(bundle, default_rig).network, torch.rand(1, 3, 144, 144)
    assert not predictor(photo).traits.equal(predictor.read(photo).appearance.traits)
