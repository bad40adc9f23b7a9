"""The terms of Eq. 5 to 10, one value per face. Norms are means, which the paper's weights presuppose."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from playerface.rig import FaceParams
from playerface_data.landmarks import COUNT, EYES_NOSE_MOUTH
from playerface_data.parts import Part


@dataclass(frozen=True)
class LossWeights:
    identity: float = 0.05  # lambda_idt
    content: float = 1.0  # lambda_ctt
    landmarks: float = 2.0  # lambda_lm
    loop_back: float = 2.0  # lambda_loop
    adversarial: float = 0.01  # lambda_gan, which the paper does not give; 0 removes the discriminator
    slider_size: float = 1.0  # beta_idt
    expression_size: float = 0.1  # beta_exp
    pose_size: float = 0.1  # beta_pose
    image_agreement: float = 0.1  # beta_image
    slider_agreement: float = 0.1  # beta_ref
    # The rest are not in the paper.
    same_person: float = 0.0  # needs `data.pairs`
    smile_leak: float = 0.0  # likewise
    kinship: float = 0.0
    appearance_change: float = 0.0
    lumps: float = 0.0
    outline: float = 0.0
    poker_face: float = 0.0


def identity(photo: Tensor, render: Tensor) -> Tensor:
    """Eq. 5, on unit embeddings."""
    return 1 - (photo * render).sum(1)


def content(photo: list[Tensor], render: list[Tensor], emphasis: Tensor | None = None) -> Tensor:
    """Eq. 6, averaged over the layers. `emphasis` is [B, 1, H, W]."""
    layers = []
    for wanted, found in zip(photo, render, strict=True):
        distance = (wanted - found).abs().mean(1, keepdim=True, dtype=torch.float32)
        weight = torch.ones_like(distance) if emphasis is None else F.adaptive_avg_pool2d(emphasis, distance.shape[2])
        layers.append((weight * distance).sum((1, 2, 3)) / weight.sum((1, 2, 3)).clamp_min(1))
    return torch.stack(layers).mean(0)


def face_mask(parts: Tensor) -> Tensor:
    """Where a character can match the photo: not its hair, glasses, clothes or background."""
    return ((parts >= Part.SKIN) & (parts <= Part.LOWER_LIP))[:, None].float()


def landmarks(photo: Tensor, render: Tensor) -> Tensor:
    """Eq. 7, in fractions of the frame."""
    weights = photo.new_ones(COUNT, 1)
    weights[EYES_NOSE_MOUTH] = 5.0
    return (weights * (photo - render).abs()).mean((1, 2))


def loop_back(first: FaceParams, again: FaceParams, expressive: bool) -> Tensor:
    """Eq. 8. The first answer is the target, so the loss cannot be met by moving it."""

    def joined(params: FaceParams) -> Tensor:
        return torch.cat([params.identity, params.pose, *([params.expression] if expressive else [])], 1)

    return distance(joined(first).detach(), joined(again))


def size(values: Tensor) -> Tensor:
    return values.square().mean(1)


def distance(one: Tensor, other: Tensor) -> Tensor:
    return (one - other).abs().flatten(1).mean(1)
