import copy
import hashlib
from dataclasses import replace

import numpy as np
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from torch import nn

from playerface.errors import PlayerfaceError
from playerface.evaluation.landmarks import normalised_error
from playerface.perception import recogniser, weights
from playerface.perception.colours import measure_colours
from playerface.perception.layers import freeze
from playerface.perception.parser import PARSERS, load_parser
from playerface.perception.recogniser import RECOGNISERS, load_recogniser
from playerface.rig import CharacterRenderer, random_faces
from playerface_data.landmarks import TEMPLATE
from playerface_data.pictures import as_images


def images(store, count):
    return as_images(torch.tensor(store.images[:count]))


@pytest.mark.parametrize(("name", "classifier"), [("lightcnn", "fc2.weight"), ("facenet", "logits.weight")])
def test_checkpoints_in_their_makers_layout_load_and_pass_gradients(name, classifier, tmp_path, monkeypatch):
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setitem(weights.SOURCES, name, replace(weights.SOURCES[name], sha256=None, download=None))
    made = RECOGNISERS[name]().eval()
    saved = {**made.network.state_dict(), classifier: torch.zeros(3)}
    if name == "lightcnn":
        assert {"conv1.filter.weight", "block4.3.conv2.filter.bias", "group2.conv_a.filter.weight"} < saved.keys()
        saved = {"epoch": 3, "state_dict": {f"module.{key}": value for key, value in saved.items()}}
    torch.save(saved, weights.path_of(name))
    image = torch.rand(1, 3, 256, 256, requires_grad=True)
    embedding = load_recogniser(name)(image)
    torch.testing.assert_close(embedding, made(image), atol=1e-4, rtol=0)
    assert torch.autograd.grad(embedding[0, 0], image)[0].any()


def test_lightcnn_sees_the_eyes_and_mouth_where_it_was_trained_to():
    ramp = (torch.arange(256) + 0.5) / 256
    seen = recogniser.LIGHTCNN_WINDOW.cut(torch.stack(torch.meshgrid(ramp, ramp, indexing="xy"))[None])[0]
    np.testing.assert_allclose(seen[:, 40, 64], TEMPLATE[:2].mean(0), atol=0.005)
    np.testing.assert_allclose(seen[:, 88, 64], TEMPLATE[3:].mean(0), atol=0.005)


@pytest.mark.parametrize("name", ["mobilefacenet.onnx", "vggface2_mobilenet.onnx"])
def test_an_onnx_recogniser_is_differentiable(shared, rendered_store, name):
    image = images(rendered_store, 2).requires_grad_()
    one, other = load_recogniser(str(shared / "models" / name))(image)
    (gradient,) = torch.autograd.grad(one @ other, image)
    assert gradient.isfinite().all() and gradient[..., 20:100, 20:100].any() and not gradient[..., :10, :].any()


def test_an_onnx_recogniser_gives_what_onnx_itself_does(shared):
    path, image = str(shared / "models/mobilefacenet.onnx"), torch.rand(1, 3, 144, 144)
    session = ReferenceEvaluator(path)
    (expected,) = session.run(None, {session.input_names[0]: image[..., 16:128, 16:128].numpy() * 2 - 1})
    np.testing.assert_allclose(load_recogniser(path).raw(image), expected, atol=1e-3)
    np.testing.assert_allclose(load_recogniser(path).raw(image.requires_grad_()).detach(), expected, atol=1e-3)


def test_missing_or_wrong_weights_stop_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(PlayerfaceError, match=f"get it from .*LightCNN and save it as {tmp_path}"):
        load_recogniser("lightcnn")
    checksum = hashlib.sha256(b"right").hexdigest()
    source = weights.Source("x.bin", "its maker", "", checksum, lambda path: path.write_bytes(b"right"))
    monkeypatch.setitem(weights.SOURCES, "x", source)
    weights.locate("x").write_bytes(b"wrong")
    with pytest.raises(PlayerfaceError, match="wrong checksum"):
        weights.locate("x")
    (tmp_path / "page.onnx").write_text("<html>")
    with pytest.raises(PlayerfaceError, match=r"page\.onnx: not an ONNX recogniser"):
        load_recogniser(str(tmp_path / "page.onnx"))


@pytest.mark.parametrize("name", PARSERS)
def test_freezing_keeps_a_parsers_answers_and_its_shortcut_gives_the_same_features(name):
    parser, image = PARSERS[name](), torch.rand(1, 3, 128, 128)
    with torch.no_grad():
        parser(image)  # moves the batch norms off their defaults
        expected = parser.eval()(image)
    frozen = freeze(copy.deepcopy(parser))
    nn.Sequential(frozen).train()
    torch.testing.assert_close(frozen(image).logits, expected.logits, atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(frozen.features(image), expected.features, atol=1e-3, rtol=1e-3)
    assert expected.features[1].shape[-1] == parser.size // 8
    assert tuple(level.shape[1] for level in expected.features) == parser.feature_widths


def test_the_shipped_parser_reads_renders_far_better_than_a_fixed_answer(rendered_store):
    parsing = load_parser()(images(rendered_store, 32))
    points, parts = (
        torch.tensor(rendered_store.labels["landmarks"][:32].copy()),
        torch.tensor(rendered_store.parts[:32]),
    )
    assert normalised_error(parsing.landmarks, points).mean() < 0.4 * normalised_error(points.mean(0), points).mean()
    assert (parsing.parts(128) != parts).float().mean() < 0.4 * (parts.mode(0).values != parts).float().mean()


def test_the_shipped_encoder_knows_a_character_when_it_turns(default_rig):
    people, renderer = random_faces(default_rig, 12, torch.Generator().manual_seed(2)), CharacterRenderer(default_rig)
    turned = people._replace(pose=people.pose + torch.tensor([0, 0, 0, 0, 0.15, 0]), expression=people.expression * 0)
    front, side = (load_recogniser()(renderer(params, 144).image) for params in (people, turned))
    assert ((front @ side.T).argmax(1) == torch.arange(12)).sum() >= 9


def test_colours_measured_on_a_render_are_those_it_was_made_with(default_rig):
    people = random_faces(default_rig, 6, torch.Generator().manual_seed(1))
    drawn = CharacterRenderer(default_rig)(people._replace(expression=people.expression * 0), 256, parts=True)
    measured = measure_colours(drawn.image, drawn.parts, drawn.landmarks)
    assert (measured - people.colours).abs().mean((0, 2)).max() < 0.06
    assert measure_colours(drawn.image, drawn.parts * 0, drawn.landmarks).isnan().all()
