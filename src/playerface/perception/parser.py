"""F_seg: face parts, 68 landmarks, and the middle features that the content loss compares."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from playerface.bundle import Bundle
from playerface.perception.layers import ConvNorm, Freezable, conv_relu, freeze, pixel_centres, resize, stage
from playerface.perception.resnet import ImageNetScaling, resnet50
from playerface.perception.weights import load_weights, locate
from playerface_data import landmarks
from playerface_data.parts import Part


class Parsing(NamedTuple):
    logits: Tensor  # [B, parts, h, w], coarser than the image
    landmarks: Tensor  # [B, 68, 2] in fractions of the frame
    features: list[Tensor]  # middle layers, finest first

    def parts(self, size: int) -> Tensor:
        return resize(self.logits.float(), size, size).argmax(1)


class Parser(Freezable):
    """Takes aligned RGB in 0..1 at any size, and works at `size`."""

    size: int
    feature_widths: tuple[int, ...]

    def features(self, image: Tensor) -> list[Tensor]:
        """`forward(image).features`, without running the later layers."""
        raise NotImplementedError

    def forward(self, image: Tensor) -> Parsing:
        raise NotImplementedError


def expected_positions(heatmaps: Tensor) -> Tensor:
    """Soft argmax, in fp32: bf16 would round a position to half a pixel."""
    with torch.autocast(heatmaps.device.type, enabled=False):
        chances = heatmaps.to(torch.float32, memory_format=torch.contiguous_format).flatten(2).softmax(2)
        return chances @ pixel_centres(heatmaps.shape[-1], heatmaps.device)


class SmallParser(Parser):
    """A U-shaped network of 1.4 million weights."""

    size = 128
    feature_widths = (48, 80, 128)

    def __init__(self) -> None:
        super().__init__()
        widths = (3, 16, *self.feature_widths, 160)
        self.down = nn.ModuleList(stage(widths[i], widths[i + 1], blocks=min(i, 1)) for i in range(5))
        self.narrow = nn.ModuleList(ConvNorm(widths[i + 1], widths[i], 1) for i in range(1, 5))
        self.mix = nn.ModuleList([nn.ReLU(), conv_relu(48, 48), conv_relu(80, 80), nn.ReLU()])
        self.heatmaps = nn.Conv2d(48, landmarks.COUNT, 1)
        self.classes = nn.Conv2d(16, len(Part), 3, padding=1)

    def _descend(self, image: Tensor, stages: int) -> list[Tensor]:
        levels = [resize(image, self.size, self.size).contiguous(memory_format=torch.channels_last) * 2 - 1]
        for down in self.down[:stages]:
            levels.append(down(levels[-1]))
        return levels[1:]

    def features(self, image: Tensor) -> list[Tensor]:
        return self._descend(image, 4)[1:]

    def forward(self, image: Tensor) -> Parsing:
        levels = self._descend(image, 5)
        rising = [levels[-1]]
        for level in (3, 2, 1, 0):
            coarser = F.interpolate(self.narrow[level](rising[-1]), scale_factor=2.0)
            rising.append(self.mix[level](levels[level] + coarser))
        return Parsing(self.classes(rising[-1]), expected_positions(self.heatmaps(rising[-2])), levels[1:4])


class ResNetParser(Parser):
    """The paper's: ResNet-50 without the strides of its last two stages, and 1x1 convolutions as heads."""

    size = 256
    feature_widths = (512, 1024)

    def __init__(self) -> None:
        super().__init__()
        self.scaling = ImageNetScaling()
        self.trunk = resnet50(replace_stride_with_dilation=[False, True, True])
        self.classes = nn.Conv2d(2048, len(Part), 1)
        self.heatmaps = nn.Conv2d(2048, landmarks.COUNT, 1)

    def features(self, image: Tensor) -> list[Tensor]:
        trunk = self.trunk
        stem = trunk.maxpool(trunk.relu(trunk.bn1(trunk.conv1(self.scaling(resize(image, self.size, self.size))))))
        second = trunk.layer2(trunk.layer1(stem))
        return [second, trunk.layer3(second)]

    def forward(self, image: Tensor) -> Parsing:
        features = self.features(image)
        last = self.trunk.layer4(features[-1])
        return Parsing(self.classes(last), expected_positions(self.heatmaps(last)), features)


PARSERS: dict[str, Callable[[], Parser]] = {"small": SmallParser, "resnet50": ResNetParser}


def parser_bundle(source: str) -> Bundle:
    """`source` is "shipped" or a file that `playerface train parser/...` wrote."""
    return Bundle.load(locate("parser") if source == "shipped" else Path(source), "parser")


def build_parser(bundle: Bundle) -> Parser:
    return freeze(load_weights(PARSERS[bundle.settings["architecture"]](), bundle.tensors, "the parser"))


def load_parser(source: str = "shipped") -> Parser:
    return build_parser(parser_bundle(source))
