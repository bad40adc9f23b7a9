"""Building blocks of the small networks. Dense 3x3 convolutions, since a CPU runs those nearest to its peak."""

from typing import Self, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval


class ConvNorm(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs))

    def fold(self) -> None:
        convolution, norm = self
        if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            self[0], self[1] = fuse_conv_bn_eval(convolution, norm), nn.Identity()


def conv_relu(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(ConvNorm(inputs, outputs, kernel, stride), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(conv_relu(width, width), ConvNorm(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return F.relu(features + self.branch(features), inplace=True)


def stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    """Halves the resolution."""
    return nn.Sequential(conv_relu(inputs, outputs, stride=2), *(Residual(outputs) for _ in range(blocks)))


def resize(image: Tensor, height: int, width: int) -> Tensor:
    if image.shape[-2:] == (height, width):
        return image
    return F.interpolate(image, (height, width), mode="bilinear", antialias=image.shape[-2] > 1.25 * height)


def pixel_centres(side: int, device: torch.device) -> Tensor:
    """[side * side, 2]: x and y of each pixel, row by row, in fractions of the picture."""
    centres = (torch.arange(side, device=device) + 0.5) / side
    return torch.cartesian_prod(centres, centres).flip(1)


def cpu_has_bf16() -> bool:
    """Emulated bf16 is slower than fp32."""
    return bool(torch.cpu._is_avx512_bf16_supported())


def cpu_autocast() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=cpu_has_bf16())


class Freezable(nn.Module):
    frozen = False

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and not self.frozen)  # a parent's train() must not wake the batch norms


Network = TypeVar("Network", bound=Freezable)


def freeze(network: Network) -> Network:
    """For use as a loss or for inference: gradients pass through, and nothing in it changes."""
    network.frozen = True
    network.eval()
    for module in list(network.modules()):
        if isinstance(module, ConvNorm):
            module.fold()
    return network.requires_grad_(False).to(memory_format=torch.channels_last)
