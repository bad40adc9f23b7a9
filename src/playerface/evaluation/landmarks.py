"""Landmark error, beside that of answering with one fixed face."""

import torch
from torch import Tensor
from torchmetrics import Metric

from playerface_data.landmarks import OUTER_EYE_CORNERS


def normalised_error(found: Tensor, true: Tensor) -> Tensor:
    """Per face: the mean distance, as a share of the distance between the outer eye corners."""
    right, left = OUTER_EYE_CORNERS
    return (found - true).norm(dim=-1).mean(-1) / (true[:, right] - true[:, left]).norm(dim=-1)


class LandmarkError(Metric):
    totals: Tensor
    mean_face: Tensor

    def __init__(self, mean_face: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean_face", mean_face, persistent=False)
        self.add_state("totals", torch.zeros(3, dtype=torch.float64), "sum")

    def update(self, found: Tensor, true: Tensor) -> None:
        errors = [normalised_error(points, true) for points in (found, self.mean_face)]
        self.totals += torch.stack([*errors, torch.ones_like(errors[0])]).sum(1)

    def compute(self) -> dict[str, Tensor]:
        error, baseline, count = self.totals
        return {"landmark_error": error / count, "landmark_error_of_mean_face": baseline / count}
