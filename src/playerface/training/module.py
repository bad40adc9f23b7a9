"""What the run machinery needs from a model."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim import Optimizer
from torchmetrics import Metric

from playerface.bundle import Bundle
from playerface.training.settings import Experiment
from playerface_data.batches import FaceBatch
from playerface_data.modules import FaceDataModule


class Grid(NamedTuple):
    """Rows of [N, 3, S, S] pictures in 0..1."""

    photos: list[Tensor]  # show real people, so they stay in the run's folder
    drawings: list[Tensor]


class TrainingModule(LightningModule):
    def __init__(self, experiment: Experiment, data: FaceDataModule) -> None:
        super().__init__()
        self.automatic_optimization = False
        settings = experiment.trainer
        self.global_batch = experiment.data.batch_size * settings.devices * settings.num_nodes
        self.steps_per_epoch = math.ceil(data.training_faces / self.global_batch)
        self.total_steps = settings.max_steps or math.ceil(settings.epochs * self.steps_per_epoch)
        self.log_every, self.seed = settings.log_every, experiment.run.seed

    def bundle(self) -> Bundle:
        raise NotImplementedError

    def grid(self, batch: FaceBatch) -> Grid | None:
        return None

    def on_train_batch_start(self, batch: FaceBatch, batch_idx: int) -> None:
        # Seeded by position, so that a resumed run draws what an uninterrupted one would, with no saved state.
        torch.manual_seed(hash((self.seed, self.global_step, self.global_rank)))

    def scores(self) -> dict[str, Tensor]:
        """The validation metrics over all ranks, which then start afresh."""
        scores: dict[str, Tensor] = {}
        for metric in self.modules():
            if isinstance(metric, Metric):
                scores |= metric.compute()
                metric.reset()
        return scores

    def logs_this_step(self) -> bool:
        return (self.global_step + 1) % self.log_every == 0 or self.global_step + 1 == self.total_steps

    @torch.no_grad()
    def report(self, values: Mapping[str, Tensor | float], step: int) -> None:
        """Straight to the logger: `self.log` counts steps in its own way, and per rank."""
        if self.logger:
            self.logger.log_metrics({name: float(value) for name, value in values.items()}, step)

    def set_learning_rate(self, optimisers: Iterable[Optimizer], peak: float, warm_up: int, decay_share: float) -> None:
        """Rises, holds, then falls linearly over the last share of the run. It needs no saved state."""
        left = 1 - self.global_step / self.total_steps
        factor = min(1.0, (self.global_step + 1) / max(warm_up, 1), left / decay_share if decay_share else 1.0)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = peak * factor

    def step_optimisers(self) -> None:
        """Lightning adds to `global_step` for each wrapped optimiser that steps, so only the first is wrapped."""
        wrapped = self.optimizers()
        first, *others = wrapped if isinstance(wrapped, list) else [wrapped]
        for optimiser in others:
            optimiser.optimizer.step()
        first.step()
        self.zero_grad()
