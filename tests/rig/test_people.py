import torch
from torch.nn.functional import normalize

from playerface.rig import plausible_colours, random_faces
from playerface.rig.params import BROWS, IRIS, SKIN


def people(rig, count, seed=0):
    return random_faces(rig, count, torch.Generator().manual_seed(seed))


def test_the_seed_decides_who_comes(default_rig):
    first, again, other = (people(default_rig, 3, seed) for seed in (1, 1, 2))
    assert all(a.equal(b) for a, b in zip(first, again, strict=True))
    assert not first.identity.equal(other.identity)


def test_people_vary_within_range(default_rig):
    faces = people(default_rig, 400)
    assert all(values.min() >= 0 and values.max() <= 1 for values in faces)
    assert (faces.identity[:, ~default_rig.free] == 0.5).all()
    assert faces.identity[:, default_rig.free].std(0).min() > 0.04
    assert 0.05 < (faces.expression > 0).float().mean() < 0.3
    red = faces.colours[:, SKIN, 0]
    assert red.min() < 0.3
    assert red.max() > 0.85


def test_human_colours_are_left_alone(default_rig):
    colours = default_rig.neutral(2).colours
    colours[:, SKIN] = torch.tensor([[0.2, 0.14, 0.115], [0.93, 0.8, 0.74]])
    colours[:, IRIS] = torch.tensor([[0.1, 0.07, 0.06], [0.3, 0.37, 0.45]])
    kept = [SKIN, IRIS]
    torch.testing.assert_close(plausible_colours(default_rig, colours)[:, kept], colours[:, kept])


def test_a_green_cast_and_washed_out_brows_are_corrected(default_rig):
    true = default_rig.neutral(1).colours
    measured = true * torch.tensor([0.9, 1.1, 0.9])
    before, after = (
        (normalize(colours, dim=-1) - normalize(true, dim=-1))[0, [SKIN, BROWS]].norm(dim=-1)
        for colours in (measured, plausible_colours(default_rig, measured))
    )
    assert (after < 0.6 * before).all()
    measured[:, BROWS] = measured[:, SKIN]
    colours = plausible_colours(default_rig, measured)
    assert colours[0, BROWS].mean() < 0.7 * colours[0, SKIN].mean()


def test_grey_and_green_become_human_and_stay_as_light(default_rig):
    measured = torch.tensor([[0.5, 0.5, 0.5], [0.3, 0.5, 0.3]])[:, None].repeat(1, 5, 1)
    colours = plausible_colours(default_rig, measured)
    red, green, blue = colours[:, SKIN].T
    assert (red > 1.1 * green).all()
    assert (green > 1.05 * blue).all()
    assert colours[1, IRIS, 1] < 1.05 * colours[1, IRIS, 0]
    torch.testing.assert_close(colours[:, SKIN].mean(-1), measured[:, SKIN].mean(-1), atol=0.04, rtol=0)


def test_an_unmeasured_part_gets_the_rigs_colour(default_rig):
    colours = plausible_colours(default_rig, torch.full((1, 5, 3), torch.nan))
    torch.testing.assert_close(colours, default_rig.neutral(1).colours)
