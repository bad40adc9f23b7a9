"""What a run's `auto` settings mean on this machine."""

import ctypes
import platform
from typing import Literal

import torch

from playerface.errors import PlayerfaceError
from playerface.training.settings import TrainerConfig

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # glibc's numbers for mallopt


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
    native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if native else "32-true"


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel at once, so every step would fault its activations in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in (_M_TRIM_THRESHOLD, 2**30), (_M_MMAP_THRESHOLD, 2**25):
            ctypes.CDLL(None).mallopt(option, size)
