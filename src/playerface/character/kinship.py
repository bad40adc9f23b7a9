"""A loss that makes two people's sliders as alike as the recogniser finds their faces. It is not in the paper.

Left alone, a few sliders that show most take nearly all the spread, and the rest of what tells people apart is drowned.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from playerface.character.translator import Translator

_REMEMBERED = 256


class Kinship(nn.Module):
    """A batch has too few pairs, so the latest faces' features are translated again; nothing is drawn."""

    features: Tensor

    def __init__(self, feature_width: int, embedding_width: int) -> None:
        super().__init__()
        self.embedding_width = embedding_width
        self.register_buffer("features", torch.zeros(_REMEMBERED, feature_width))

    def forward(self, translator: Translator, features: Tensor) -> Tensor:
        self.features = torch.cat([features.detach(), self.features])[:_REMEMBERED]
        with torch.autocast(features.device.type, enabled=False):
            sliders = translator.prior.sliders(translator.identity(translator.body(self.features)))
            sliders = F.normalize(sliders - sliders.mean(0), eps=1.0)  # at first they are all but zero
            embeddings = F.normalize(self.features[:, : self.embedding_width])
            return (sliders @ sliders.T - embeddings @ embeddings.T).square().mean()
