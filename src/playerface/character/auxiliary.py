"""F_aux: the 256 features that a recogniser learns to ignore, such as pose and expression."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import FrozenBatchNorm2d

from playerface.perception.parser import Parsing
from playerface.perception.resnet import ImageNetScaling, resnet50
from playerface_data.landmarks import COUNT

WIDTH = 256
_LANDMARK_NOISE = 0.008  # of the frame; whitening must not blow up directions finer than this
_GRID = 4


class ResNetAuxiliary(nn.Module):
    """The paper's. Its norms keep their ImageNet statistics, so photos and renders are treated alike on all ranks."""

    def __init__(self) -> None:
        super().__init__()
        self.scaling = ImageNetScaling()
        self.trunk = resnet50(norm_layer=FrozenBatchNorm2d)
        self.head = nn.Sequential(nn.Linear(2048, WIDTH), nn.LayerNorm(WIDTH))

    def forward(self, image: Tensor) -> Tensor:
        return self.head(self.trunk(self.scaling(image)))


class ParserAuxiliary(nn.Module):
    """Reads the frozen parser's landmarks and last features, which the content loss has already paid for."""

    centre: Tensor
    whitening: Tensor

    def __init__(self, feature_width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(2 * COUNT))
        self.register_buffer("whitening", torch.eye(2 * COUNT))
        pooled = feature_width * _GRID**2
        self.head = nn.Sequential(nn.LayerNorm(pooled), nn.Linear(pooled, WIDTH - 2 * COUNT), nn.Tanh())

    def calibrate(self, landmarks: Tensor) -> None:
        """Evens out the landmarks' variation, or pose would drown the millimetres that tell people apart."""
        points = landmarks.flatten(1).double()
        variances, axes = torch.linalg.eigh(points.T.cov(correction=0))
        self.centre.copy_(points.mean(0))
        self.whitening.copy_(2 * axes / (variances + _LANDMARK_NOISE**2).sqrt())

    def forward(self, parsing: Parsing) -> Tensor:
        with torch.autocast(self.centre.device.type, enabled=False):
            shape = (parsing.landmarks.flatten(1) - self.centre) @ self.whitening
            look = self.head(F.adaptive_avg_pool2d(parsing.features[-1].float(), _GRID).flatten(1))
            return torch.cat([shape, look / 2], 1)
