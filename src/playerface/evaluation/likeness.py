"""Whether a judge can tell from a character's picture who it is."""

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat


class RankOne(Metric):
    """The share of pictures whose nearest in the gallery is their own person. Guessing gives one over its size."""

    gallery: Tensor
    hits: list[Tensor]

    def __init__(self, gallery: Tensor) -> None:
        super().__init__()
        self.register_buffer("gallery", gallery, persistent=False)
        self.add_state("hits", [], "cat")

    def update(self, embeddings: Tensor, people: Tensor) -> None:
        """`people` are rows of the gallery. NaN stands for a face that the judge did not find, which is a miss."""
        distances = torch.cdist(embeddings, self.gallery).nan_to_num(torch.inf)
        nearest, person = distances.min(1)
        self.hits.append((person == people) & nearest.isfinite())

    def compute(self) -> Tensor:
        return dim_zero_cat(self.hits).float().mean()
