"""What a run's `auto` settings mean on this machine."""

from typing import Literal

import torch

from playerface.errors import PlayerfaceError
from playerface.perception.layers import cpu_has_bf16
from playerface.training.settings import TrainerConfig


def choose_accelerator(settings: TrainerConfig) -> str:
    gpus = torch.cuda.device_count()
    if settings.accelerator == "cpu" or (settings.accelerator == "auto" and not gpus):
        return "cpu"
    if gpus < settings.devices:
        raise PlayerfaceError(f"trainer.devices: {settings.devices} GPUs were asked for, and this machine has {gpus}")
    return "cuda"


def choose_precision(settings: TrainerConfig) -> Literal["32-true", "bf16-mixed"]:
    """Emulated bf16 is slower than fp32."""
    if settings.precision != "auto":
        return settings.precision
    on_gpu = choose_accelerator(settings) == "cuda"
    native = torch.cuda.is_bf16_supported(False) if on_gpu else cpu_has_bf16()
    return "bf16-mixed" if native else "32-true"
