import numpy as np
import pytest
import torch

from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, random_faces, random_lighting
from playerface.rig.colours import random_colours
from playerface.rigging.calibration import seen_colours
from playerface_data import landmarks
from playerface_data.parts import Part


def people(rig, count):
    return random_faces(rig, count, torch.Generator().manual_seed(0))


def posed(rig, *poses):
    return rig.neutral(len(poses))._replace(pose=torch.tensor(poses, dtype=torch.float32))


def at(picture, points):
    column, row = (points * picture.shape[-1]).long().unbind(-1)
    return picture[row, column]


def test_the_neutral_face_sits_on_the_template(character_renderer):
    five = landmarks.five_points(character_renderer.landmarks(character_renderer.rig.neutral(1))[0].numpy())
    assert np.abs(five - landmarks.TEMPLATE).max() < 0.012
    assert np.abs((five - landmarks.TEMPLATE).mean(0)).max() < 2e-4


def test_the_pose_reaches_across_the_frame_and_turns_in_place(character_renderer):
    poses = posed(character_renderer.rig, *np.r_[np.zeros((1, 6)), np.diag([1, 1, 1, 0.3, 0.4, 0.3])].tolist())
    five = landmarks.five_points(character_renderer.landmarks(poses).numpy())
    shifts, widths = five.mean(1) - five[0].mean(0), five[:, 1, 0] - five[:, 0, 0]
    np.testing.assert_allclose(shifts[1:3], [(0.28, 0), (0, -0.28)], atol=0.01)
    assert widths[3] / widths[0] > 1.3
    assert np.abs(shifts[4:]).max() < 0.01


def test_landmarks_are_the_same_without_drawing(character_renderer):
    params = people(character_renderer.rig, 3)
    params.pose[:] = torch.linspace(-0.3, 0.3, 18).view(3, 6)
    torch.testing.assert_close(character_renderer.landmarks(params), character_renderer(params, 32).landmarks)


@pytest.mark.parametrize("roll", [0, 0.5])
def test_the_far_jaw_slides_to_the_outline(character_renderer, roll):
    drawn = character_renderer(posed(character_renderer.rig, (0, 0, 0, 0, 0.4, roll)), 256)
    outwards = 0.012 * torch.tensor([np.cos(roll * np.pi / 2), -np.sin(roll * np.pi / 2)])
    far_jaw = drawn.landmarks[0, 13:17]
    assert at(drawn.alpha[0, 0], far_jaw - outwards).min() > 0.9
    assert at(drawn.alpha[0, 0], far_jaw + outwards).max() < 0.1


def test_parts_lie_under_their_landmarks(character_renderer):
    params = character_renderer.rig.neutral(1)
    params.expression[0, character_renderer.rig.expression_names.index("jaw_open")] = 0.5
    drawn = character_renderer(params, 256, "portrait", parts=True)
    for part, around in {
        Part.RIGHT_EYE: [37, 40],
        Part.LEFT_EYE: [44, 47],
        Part.RIGHT_BROW: [19, 21],
        Part.LEFT_BROW: [22, 24],
        Part.NOSE: [30],
        Part.UPPER_LIP: [51, 62],
        Part.MOUTH: [62, 66],
        Part.LOWER_LIP: [57, 66],
        Part.SKIN: [2, 31],
    }.items():
        assert at(drawn.parts[0], drawn.landmarks[0, around].mean(0)) == part, part
    assert set(drawn.parts.unique().tolist()) == set(Part) - {Part.GLASSES, Part.HAT}


def test_a_portrait_shows_the_whole_head_and_no_cut_edge(character_renderer):
    params = people(character_renderer.rig, 8)
    params.pose[:, 4] = torch.linspace(-1, 1, 8)
    parts = character_renderer(params, 64, "portrait", parts=True).parts
    assert parts[:, 0].max() == parts[:, :48, 0].max() == parts[:, :48, -1].max() == Part.BACKGROUND
    assert (parts[:, -1, 32] != Part.BACKGROUND).all()


def test_each_part_looks_as_its_colour_says(character_renderer):
    colours = random_colours(12, torch.Generator().manual_seed(0))
    torch.testing.assert_close(seen_colours(character_renderer, colours), colours, atol=0.03, rtol=0)


def test_the_background_shows_only_around_the_head(character_renderer):
    params = character_renderer.rig.neutral(1)
    black, white = (character_renderer(params, 64, background=torch.tensor(grey)) for grey in (0.0, 1.0))
    torch.testing.assert_close(white.image - black.image, (1 - white.alpha).expand(1, 3, 64, 64), atol=0.02, rtol=0)
    assert (white.alpha[0, 0, 0, 0], white.alpha[0, 0, 32, 32]) == (0, 1)


def test_each_face_of_a_batch_gets_its_own_light(character_renderer):
    lighting = random_lighting(2, torch.Generator().manual_seed(0))
    first, second = character_renderer(character_renderer.rig.neutral(2), 32, lighting=lighting).image
    assert (first - second).abs().mean() > 0.005


def test_pixels_alone_recover_a_small_change(character_renderer):
    rig = character_renderer.rig
    wanted, guess = rig.neutral(1), rig.neutral(1)
    wanted.identity[0, rig.slider_names.index("mouth.sx")] = 0.8
    wanted.expression[0, rig.expression_names.index("brow_lower")] = 0.3
    wanted.pose[0, 4] = 0.02
    target = character_renderer(wanted, 96).image
    optimiser = torch.optim.Adam(
        [{"params": values.requires_grad_(), "lr": lr} for values, lr in zip(guess, (0.01, 0.01, 0.001), strict=False)]
    )
    losses = []
    for _ in range(40):
        optimiser.zero_grad()
        loss = (character_renderer(guess, 96).image - target).square().mean()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 5
    assert guess.identity[0, rig.slider_names.index("mouth.sx")] > 0.55


def test_autocast_changes_nothing(character_renderer):
    params = people(character_renderer.rig, 2)
    with torch.autocast("cpu", torch.bfloat16):
        mixed, points = character_renderer(params, 48), character_renderer.landmarks(params)
    plain = character_renderer(params, 48)
    assert mixed.image.equal(plain.image)
    torch.testing.assert_close(points, plain.landmarks)


def test_training_can_follow_inference_mode(default_rig):
    renderer, params = CharacterRenderer(default_rig), default_rig.neutral(1)
    with torch.inference_mode():
        renderer(params, 32)
    params.pose.requires_grad_()
    renderer(params, 32).image.sum().backward()
    assert params.pose.grad.abs().max() > 0
    assert renderer.state_dict() == {}


def test_an_unknown_view_is_refused(character_renderer):
    with pytest.raises(PlayerfaceError, match="face or portrait"):
        character_renderer(character_renderer.rig.neutral(1), 32, "side")
