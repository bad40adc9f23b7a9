"""The discriminator D, the pool of expressionless identities that it learns from, and their losses (Eq. 4)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

from playerface.rig.params import NEUTRAL_SLIDER

_INPUT_GAIN = 8.0  # people differ by about an eighth of a slider


class Discriminator(nn.Module):
    """Four layers; a positive logit means that the identity holds no expression."""

    def __init__(self, sliders: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(sliders, 256), nn.LeakyReLU(0.2), nn.Linear(256, 128), nn.LeakyReLU(0.2),
            nn.Linear(128, 64), nn.LeakyReLU(0.2), nn.Linear(64, 1),
        )  # fmt: skip

    def forward(self, identity: Tensor) -> Tensor:
        with torch.autocast(identity.device.type, enabled=False):
            return self.layers((identity - NEUTRAL_SLIDER) * _INPUT_GAIN).squeeze(1)


class NeutralPool(nn.Module):
    """T_ref's latest answers, as many as there are pool photos, so each pass over the photos renews them all."""

    identities: Tensor

    def __init__(self, size: int, sliders: int) -> None:
        super().__init__()
        self.register_buffer("identities", torch.full((size, sliders), NEUTRAL_SLIDER))
        self.written = 0

    def add(self, identities: Tensor) -> None:
        latest = identities.detach()[-len(self.identities) :]
        slots = (self.written + torch.arange(len(latest), device=latest.device)) % len(self.identities)
        self.identities[slots] = latest
        self.written += len(latest)

    def sample(self, count: int) -> Tensor:
        filled = min(self.written, len(self.identities))
        return self.identities[torch.randint(filled, (count,), device=self.identities.device)]

    def get_extra_state(self) -> int:
        return self.written

    def set_extra_state(self, state: int) -> None:
        self.written = state


class Contest(NamedTuple):
    predictor_loss: Tensor
    discriminator_loss: Tensor
    accuracy: Tensor


def contest(discriminator: Discriminator, neutral: Tensor, predicted: Tensor) -> Contest:
    """Eq. 4, non-saturating. Each loss reaches only its own side's weights, so one backward pass serves both."""
    real, fake = discriminator(neutral), discriminator(predicted.detach())
    held_still = {name: parameter.detach() for name, parameter in discriminator.named_parameters()}
    return Contest(
        predictor_loss=F.softplus(-functional_call(discriminator, held_still, predicted)).mean(),
        discriminator_loss=F.softplus(-real).mean() + F.softplus(fake).mean(),
        accuracy=((real > 0).float().mean() + (fake <= 0).float().mean()) / 2,
    )
