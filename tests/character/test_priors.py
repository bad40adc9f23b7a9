import pytest
import torch

from playerface.character.appearance import Appearance, code_size
from playerface.character.pairs import SmileLeak, same_person
from playerface.character.plausibility import Plausibility, measure_features
from playerface.rig import CharacterRenderer
from playerface.rig.params import SKIN


def moved(rig, **sliders):
    face = rig.neutral()
    for name, value in sliders.items():
        face.identity[0, rig.slider_names.index(name.replace("__", "."))] = value
    return face


def test_each_prior_objects_to_its_own_fault_only(default_rig):
    prior = Plausibility(default_rig)

    def costs(face):
        return [float(cost(face)) for cost in (prior.poker_face, prior.outline, prior.lumps)]

    assert costs(default_rig.neutral()) == pytest.approx([0, 0, 0], abs=1e-6)
    smiling, outline, _ = costs(moved(default_rig, mouth_corner__ty=1.0))
    assert smiling > 0.1 and outline < 0.001
    smiling, outline, _ = costs(moved(default_rig, forehead__sx=1.0))
    assert smiling == 0 and outline > 0.03
    assert costs(moved(default_rig, outside_eyelid__ty=0, inside_eyelid__ty=0, lower_eyelid__ty=1))[0] > 0
    assert (
        costs(moved(default_rig, risorius__tz=1.0, cheek__tz=0.0))[2] > 10 * costs(moved(default_rig, eye__ty=0.55))[2]
    )


def test_features_are_those_of_the_neutral_character(default_rig):
    face = default_rig.neutral()
    grinning = face._replace(expression=face.expression + 0.8, pose=face.pose + 0.3)
    features = measure_features(default_rig, grinning)
    assert features == measure_features(default_rig, face)
    assert 45 < features.mouth_width < 56 and features.lip_gap < 0.7 and features.eye_opening > 6


def test_refining_never_recolours_skin_or_grows_a_ruled_out_beard(default_rig):
    face = default_rig.neutral(50)
    start = Appearance(face.colours, face.traits)
    code = 30 * torch.randn(50, code_size(default_rig), generator=torch.Generator().manual_seed(0))
    colours, traits = start.refined(code)
    torch.testing.assert_close(colours[:, SKIN], face.colours[:, SKIN])
    assert not traits[:, default_rig.trait_names.index("moustache")].any() and 0 <= traits.min() < traits.max() <= 1
    torch.testing.assert_close(start.refined(0 * code), start)


def test_only_what_follows_the_smile_counts_as_a_leak(default_rig):
    photos = default_rig.neutral(4)
    photos.expression[2:, default_rig.expression_names.index("lip_corner_pull")] = 1
    landmarks, slider = CharacterRenderer(default_rig).landmarks(photos), default_rig.slider_names.index("jaw.ty")

    def losses(*values):
        characters, leak = default_rig.neutral(4), SmileLeak(default_rig)
        characters.identity[:, slider] = torch.tensor(values)
        leak(characters, landmarks)
        return float(leak(characters, landmarks)), float(same_person(default_rig, characters).sum())

    assert losses(0.2, 0.8, 0.2, 0.8) == (0, 0)  # two people, each the same twice
    noise, leak = losses(0.5, 0.5, 0.7, 0.3), losses(0.5, 0.5, 0.7, 0.7)
    assert noise[1] > 0 and leak[0] > 100 * abs(noise[0])
