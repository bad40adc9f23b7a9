"""LightCNN-29v2 (Wu, He, Sun and Tan 2018). Attribute names match the authors' checkpoint."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class MaxFeatureMap(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int = 3) -> None:
        super().__init__()
        self.filter = nn.Conv2d(inputs, 2 * outputs, kernel, padding=kernel // 2)

    def forward(self, features: Tensor) -> Tensor:
        return torch.maximum(*self.filter(features).chunk(2, dim=1))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = MaxFeatureMap(width, width), MaxFeatureMap(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.conv2(self.conv1(features))


class _Group(nn.Sequential):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv_a, self.conv = MaxFeatureMap(inputs, inputs, 1), MaxFeatureMap(inputs, outputs)


def _pool(features: Tensor) -> Tensor:
    return F.max_pool2d(features, 2) + F.avg_pool2d(features, 2)


class LightCNN(nn.Module):
    """[B, 1, 128, 128] grey in 0..1 to [B, 256]."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = MaxFeatureMap(1, 48, 5)
        self.block1, self.block2, self.block3, self.block4 = (
            nn.Sequential(*(_Residual(width) for _ in range(depth)))
            for depth, width in enumerate((48, 96, 192, 128), start=1)
        )
        self.group1, self.group2 = _Group(48, 96), _Group(96, 192)
        self.group3, self.group4 = _Group(192, 128), _Group(128, 128)
        self.fc = nn.Linear(128 * 8 * 8, 256)

    def forward(self, grey: Tensor) -> Tensor:
        features = _pool(self.conv1(grey))
        features = _pool(self.group1(self.block1(features)))
        features = _pool(self.group2(self.block2(features)))
        features = self.group3(self.block3(features))
        return self.fc(_pool(self.group4(self.block4(features))).flatten(1))
