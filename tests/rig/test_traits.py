import numpy as np
import pytest
import torch

from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, dressed
from playerface.rig.traits import FACIAL_HAIR
from playerface_data.parts import Part


def test_every_trait_shows_and_has_a_gradient(default_rig):
    count = len(default_rig.trait_names)
    faces = default_rig.neutral(1 + count)
    faces.traits[1:] += 0.5 * torch.eye(count)
    faces.traits.requires_grad_()
    images = CharacterRenderer(default_rig)(faces, 96).image
    changes = (images[1:] - images[0].detach()).square().sum((1, 2, 3))
    changes.sum().backward()
    assert changes.min() > 0.02
    assert faces.traits.grad[1:].diag().min() > 0


def test_a_beard_takes_the_hairs_colour_and_spares_lips_and_forehead(default_rig):
    faces = default_rig.neutral(3)
    faces.traits[1:, [default_rig.trait_names.index(name) for name in FACIAL_HAIR[1:]]] = 1
    faces.colours[2, 4] = 0.8
    drawn = CharacterRenderer(default_rig)(faces, 144, parts=True)
    shaven, dark, grey = drawn.image.mean(1)
    x, y = (144 * drawn.landmarks[0, 8]).long()
    assert dark[y - 6, x] < shaven[y - 6, x] - 0.15 and grey[y - 6, x] > dark[y - 6, x] + 0.1
    assert (dark - shaven)[drawn.parts[0] == Part.LOWER_LIP].abs().mean() < 0.01
    assert (dark - shaven)[:60].abs().max() < 0.02


def test_base_heads_differ_but_keep_their_eyes_in_place(default_rig):
    faces = default_rig.neutral(2)
    faces.traits[:, default_rig.trait_names.index("masculinity")] = torch.tensor([0.0, 1.0])
    feminine, masculine = CharacterRenderer(default_rig).landmarks(faces)
    assert (feminine - masculine)[42:48].mean(0).abs().max() < 0.008
    assert masculine[8, 1] > feminine[8, 1] + 0.03


def test_a_skin_covers_the_marks_but_not_the_hair(default_rig):
    face = default_rig.neutral()
    marked = face._replace(traits=face.traits.index_fill(1, torch.tensor(default_rig.trait_names.index("stubble")), 1))
    skin = np.full((64, 64, 4), (64, 64, 64, 255), np.uint8)
    own, worn = CharacterRenderer(default_rig), CharacterRenderer(dressed(default_rig, skin=skin))
    before, after = own(face, 96, parts=True), worn(face, 96).image
    ratio = after[0].mean(0) / before.image[0].mean(0)
    assert ratio[before.parts[0] == Part.NOSE].median() < 0.7 and ratio[before.parts[0] == Part.HAIR].median() > 0.98
    torch.testing.assert_close(worn(marked, 96).image, after, atol=0.06, rtol=0)
    assert (own(marked, 96).image - before.image).abs().max() > 0.1


def test_an_unknown_hairstyle_names_the_choices(default_rig):
    with pytest.raises(PlayerfaceError, match=r"mullet.*bob"):
        dressed(default_rig, "mullet")
