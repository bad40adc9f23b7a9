"""The paper's phase I: one network, trained on labels. The recogniser and the parser share this step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from playerface.training.module import TrainingModule
from playerface.training.settings import Experiment
from playerface_data.batches import FaceBatch
from playerface_data.modules import FaceDataModule


@dataclass(frozen=True)
class OptimiserConfig:
    kind: Literal["adamw", "muon"] = "adamw"  # muon: for the inner convolutions, with AdamW for the rest
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    warm_up: int = 200
    decay_share: float = 0.6


class ConvolutionMuon(torch.optim.Muon):
    """Muon takes only matrices, so it is given flat views of the channels-last kernels."""

    def __init__(self, kernels: Sequence[Tensor], weight_decay: float) -> None:
        self.kernels = kernels
        views = [kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1) for kernel in kernels]
        super().__init__(views, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: Any = None) -> Any:
        for view, kernel in zip(self.param_groups[0]["params"], self.kernels, strict=True):
            view.grad = None if kernel.grad is None else kernel.grad.permute(0, 2, 3, 1).flatten(1)
        return super().step(closure)


class SupervisedModule(TrainingModule):
    def __init__(self, experiment: Experiment, data: FaceDataModule, optimiser: OptimiserConfig) -> None:
        super().__init__(experiment, data)
        self.optimiser_config = optimiser

    def losses(self, batch: FaceBatch) -> dict[str, Tensor]:
        raise NotImplementedError

    def training_step(self, batch: FaceBatch) -> None:
        config = self.optimiser_config
        self.set_learning_rate(self.trainer.optimizers, config.learning_rate, config.warm_up, config.decay_share)
        losses = self.losses(batch)
        self.manual_backward(torch.stack(list(losses.values())).sum())
        norm = nn.utils.clip_grad_norm_(self.parameters(), 5.0)
        if self.logs_this_step():
            values = {f"loss/{name}": loss.detach() for name, loss in losses.items()}
            self.report({**values, "gradient_norm/network": norm}, self.global_step + 1)
        self.step_optimisers()

    def configure_optimizers(self) -> list[Optimizer]:
        config = self.optimiser_config
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        kernels = [p for p in trained if config.kind == "muon" and p.ndim == 4 and p.shape[1] > 3]
        rest = [p for p in trained if all(p is not kernel for kernel in kernels)]
        groups = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": config.weight_decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
        ]
        adam = torch.optim.AdamW(groups, betas=(0.9, 0.98))
        return [adam, ConvolutionMuon(kernels, config.weight_decay)] if kernels else [adam]
