"""Show what is installed, what would be chosen, and what is missing."""

import argparse
import platform
from importlib import metadata

_PACKAGES = ("playerface", "torch", "pytorch-lightning", "numba", "wandb", "nvdiffrast", "insightface", "dlib-bin")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    import torch

    from playerface.config import preset_names
    from playerface.perception.weights import SOURCES, path_of
    from playerface.training.hardware import choose_accelerator, choose_precision
    from playerface.training.settings import TrainerConfig, WandbConfig
    from playerface.training.tracking import choose_mode

    rows = [("python", platform.python_version()), *((package, _version(package)) for package in _PACKAGES)]
    gpus = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    rows += [
        ("GPUs", ", ".join(gpus) or "none"),
        ("training", f"on {choose_accelerator(TrainerConfig())} in {choose_precision(TrainerConfig())}"),
        ("W&B", choose_mode(WandbConfig())),
        ("presets", ", ".join(preset_names())),
    ]
    for name, source in SOURCES.items():
        absent = "downloaded when needed" if source.download else f"missing: get it from {source.origin}"
        state = "present" if path_of(name).is_file() else absent
        rows.append((f"weights: {name}", f"{state}; {path_of(name)}; {source.licence}"))
    for label, value in rows:
        print(f"{label:20}{value}")
    return 0


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"
