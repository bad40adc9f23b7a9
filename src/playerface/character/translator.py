"""T_pred and T_ref: the attention perceptron that turns face features into parameters (Eq. 2 and 3)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from playerface.character.appearance import Appearance, code_size
from playerface.character.prior import Kind, SliderPrior
from playerface.rig import FaceParams, Rig

_RESTING_EXPRESSION = -3.0  # a logit: nearly neutral, yet with a gradient
_POSE_GAIN = 0.2  # the ranges are far wider than an aligned face needs, so a full-sized step would overshoot


@dataclass(frozen=True)
class TranslatorConfig:
    width: int = 512
    blocks: int = 3
    prior: Kind = "independent"
    appearance: bool = False  # whether it starts from the stylist's colours and traits, and refines them


class AttentionBlock(nn.Module):
    """Layer norm rather than batch norm: a face's result must not depend on its batch, or on its rank."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.gate = nn.Sequential(nn.Linear(width, 16), nn.ReLU(), nn.Linear(16, width), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        change = self.branch(features)
        return features + change * self.gate(change)


class Translator(nn.Module):
    """Starts at the neutral face. Without `expressive` it is T_ref, whose expressions are exactly zero."""

    def __init__(self, inputs: int, rig: Rig, config: TranslatorConfig, expressive: bool) -> None:
        super().__init__()
        self.prior = SliderPrior(rig, config.prior)
        blocks = (AttentionBlock(config.width) for _ in range(config.blocks))
        self.body = nn.Sequential(nn.Linear(inputs, config.width), *blocks)
        self.expressions = len(rig.expression_names)
        self.identity = _zeroed(config.width, len(rig.slider_names))
        self.expression = _zeroed(config.width, self.expressions) if expressive else None
        self.pose = _zeroed(config.width, rig.neutral().pose.shape[1])
        self.appearance = _zeroed(config.width, code_size(rig)) if config.appearance else None

    def forward(self, features: Tensor, appearance: Appearance) -> FaceParams:
        with torch.autocast(features.device.type, enabled=False):
            hidden = self.body(features.float())
            if self.expression is None:
                expression = hidden.new_zeros(len(hidden), self.expressions)
            else:
                expression = (self.expression(hidden) + _RESTING_EXPRESSION).sigmoid()
            identity = self.prior.sliders(self.identity(hidden))
            if self.appearance is not None:
                appearance = appearance.refined(self.appearance(hidden))
            return FaceParams(identity, expression, (_POSE_GAIN * self.pose(hidden)).tanh(), *appearance)


def _zeroed(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return head
