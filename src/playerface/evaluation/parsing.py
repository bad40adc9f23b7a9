"""Overlap between found and true face parts."""

import torch
from torch import Tensor
from torchmetrics import Metric

from playerface_data.parts import UNLABELLED, Part


class PartOverlap(Metric):
    """Mean intersection over union of the parts that occur, beside that of calling every pixel the commonest."""

    confusion: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("confusion", torch.zeros(len(Part), len(Part), dtype=torch.long), "sum")

    def update(self, found: Tensor, true: Tensor) -> None:
        pairs = (true.long() * len(Part) + found)[true != UNLABELLED]
        self.confusion += pairs.bincount(minlength=len(Part) ** 2).view_as(self.confusion)

    def compute(self) -> dict[str, Tensor]:
        true, found, both = self.confusion.sum(1), self.confusion.sum(0), self.confusion.diag()
        if not true.any():
            return {}
        overlap = (both / (true + found - both))[true > 0]
        return {"part_iou": overlap.mean(), "part_iou_of_one_label": true.max() / true.sum() / len(overlap)}
