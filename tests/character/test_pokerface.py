import pytest
import torch

from playerface.character import losses
from playerface.character.adversary import Discriminator, NeutralPool, contest
from playerface.character.appearance import Appearance
from playerface.character.translator import Translator, TranslatorConfig


def test_translators_start_neutral_and_keep_their_bans(default_rig):
    features, neutral = torch.randn(3, 8), default_rig.neutral(3)
    appearance = Appearance(neutral.colours, neutral.traits)
    reference = Translator(8, default_rig, TranslatorConfig(16, 1), expressive=False)
    assert all(map(torch.equal, reference(features, appearance), neutral))
    for parameter in reference.parameters():
        torch.nn.init.normal_(parameter)
    params = reference(features, appearance)
    assert torch.equal((params.identity != 0.5).any(0), default_rig.free)
    assert not params.expression.any()


def test_each_side_of_the_contest_trains_only_itself():
    torch.manual_seed(0)
    discriminator, predicted = Discriminator(4), torch.full((5, 4), 0.7, requires_grad=True)
    neutral, weights = torch.full((5, 4), 0.5), list(discriminator.parameters())
    optimiser = torch.optim.Adam(weights)
    contest(discriminator, neutral, predicted).predictor_loss.backward()
    assert predicted.grad.any() and all(weight.grad is None for weight in weights)
    predicted.grad = None
    for _ in range(30):
        optimiser.zero_grad()
        result = contest(discriminator, neutral, predicted)
        result.discriminator_loss.backward()
        optimiser.step()
    assert predicted.grad is None and result.accuracy == 1
    contest(discriminator, neutral, predicted).predictor_loss.backward()
    assert predicted.grad.sum() > 0  # descent leads back towards the neutral faces


def test_the_pool_forgets_its_oldest_and_survives_a_checkpoint():
    pool, restored = NeutralPool(3, 1), NeutralPool(3, 1)
    pool.add(torch.tensor([[1.0], [2.0]]))
    assert set(pool.sample(99).flatten().tolist()) == {1, 2}
    restored.load_state_dict(pool.state_dict())
    restored.add(torch.tensor([[3.0], [4.0]]))
    assert set(restored.sample(99).flatten().tolist()) == {2, 3, 4}


def test_eyes_nose_and_mouth_weigh_five_times_the_jaw():
    moved = torch.zeros(2, 68, 2)
    moved[0, 8, 0] = moved[1, 30, 0] = 1.36
    assert losses.landmarks(torch.zeros_like(moved), moved).tolist() == pytest.approx([0.01, 0.05])


def test_content_can_be_confined_to_the_face():
    photo, render = torch.zeros(1, 3, 2, 2), torch.zeros(1, 3, 2, 2)
    render[..., 0, :] = 1
    hair_above_skin = torch.tensor([[[10, 10], [1, 1]]]).repeat_interleave(4, 1).repeat_interleave(4, 2)
    assert losses.content([photo], [render]) == 0.5
    assert losses.content([photo], [render], losses.face_mask(hair_above_skin)) == 0


def test_loop_back_does_not_move_its_target(default_rig):
    first, again = default_rig.neutral(), default_rig.neutral()
    again.identity.add_(0.1)
    first.identity.requires_grad_(), again.identity.requires_grad_()
    losses.loop_back(first, again, expressive=True).backward()
    assert first.identity.grad is None
    torch.testing.assert_close(again.identity.grad, torch.full((1, 261), 1 / (261 + 22 + 6)))
