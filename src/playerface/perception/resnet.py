"""ResNet-50, the trunk of the paper's parser and of its F_aux."""

from typing import Any

import safetensors.torch
import torch
import torchvision
from torch import Tensor, nn

from playerface.perception.weights import load_weights, locate


class ImageNetScaling(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), persistent=False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), persistent=False)

    def forward(self, image: Tensor) -> Tensor:
        return ((image - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)


def resnet50(**options: Any) -> torchvision.models.ResNet:
    """Without its classifier: gives 2,048 pooled features."""
    trunk = torchvision.models.resnet50(**options)
    trunk.fc = nn.Identity()
    return trunk


def load_imagenet(trunk: nn.Module) -> None:
    tensors = safetensors.torch.load_file(locate("resnet50"))
    load_weights(trunk, {name: tensor for name, tensor in tensors.items() if not name.startswith("fc.")}, "resnet50")
