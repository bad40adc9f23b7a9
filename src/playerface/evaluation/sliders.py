"""Measures of predicted identity sliders."""

import torch
from torch import Tensor
from torchmetrics import Metric


class SliderRecovery(Metric):
    """Root mean square error against known sliders, beside that of the best constant answer: the mean face.

    Also the predictions' spread between people, which is zero if they have collapsed to one face.
    """

    predicted: Tensor
    known: Tensor
    squared_error: Tensor
    free: Tensor

    def __init__(self, free: Tensor) -> None:
        super().__init__()
        self.register_buffer("free", free.clone(), persistent=False)
        for name in ("predicted", "known"):
            self.add_state(name, torch.zeros(3, int(free.sum()), dtype=torch.float64), "sum")
        self.add_state("squared_error", torch.zeros((), dtype=torch.float64), "sum")

    def update(self, predicted: Tensor, known: Tensor) -> None:
        """`known` is empty for photos."""
        self.predicted += _moments(predicted[:, self.free])
        if known.shape == predicted.shape:
            self.known += _moments(known[:, self.free])
            self.squared_error += (predicted - known)[:, self.free].square().sum()

    def compute(self) -> dict[str, Tensor]:
        scores = {"slider_spread": _spread(self.predicted)}
        if count := self.known[0].sum():
            scores["slider_error"] = (self.squared_error / count).sqrt()
            scores["slider_error_of_mean_face"] = _spread(self.known)
        return scores


def _moments(values: Tensor) -> Tensor:
    return torch.stack([values.double().pow(power).sum(0) for power in range(3)])


def _spread(moments: Tensor) -> Tensor:
    count, total, squares = moments
    return (squares / count - (total / count) ** 2).mean().clamp_min(0).sqrt()
