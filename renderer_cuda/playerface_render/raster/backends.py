"""Choosing a rasterising back end for a device."""

import logging
from functools import cache

import torch

from playerface_render.announce import announce
from playerface_render.errors import RenderError
from playerface_render.raster.fragments import Backend
from playerface_render.raster.nvdiffrast import NvdiffrastBackend, import_nvdiffrast
from playerface_render.raster.reference import TorchBackend

BACKENDS = ("auto", "numba", "nvdiffrast", "reference")


@cache
def choose_backend(name: str, device: torch.device) -> Backend:
    """One instance for each name and device in a process, so a `Rasteriser` holds nothing that cannot be pickled."""
    if device.type not in ("cpu", "cuda"):
        raise RenderError(f"The renderer runs on CPU and CUDA tensors, not on {device}. Move them with .cpu().")
    if name == "auto":
        return choose_backend("numba", device) if device.type == "cpu" else _best_for_gpu(device)
    backend: Backend
    if name == "reference":
        backend = TorchBackend()
    elif name == "numba" and device.type == "cpu":
        # Importing numba is slow, and a GPU run may never need it.
        from playerface_render.raster.cpu.backend import NumbaBackend

        backend = NumbaBackend()
    elif name == "nvdiffrast" and device.type == "cuda":
        backend = NvdiffrastBackend(import_nvdiffrast(), device)
    else:
        raise RenderError(f'The {name} rasteriser cannot draw tensors on {device}. Move them, or use backend="auto".')
    announce(f"Rasterising on {device} with the {name} back end.")
    return backend


def _best_for_gpu(device: torch.device) -> Backend:
    try:
        return choose_backend("nvdiffrast", device)
    except RenderError as error:
        from playerface_render.raster.cpu.silhouettes import find_crossings
        from playerface_render.raster.cpu.visibility import find_visible

        announce(f"Rasterising on {device} slowly, with visibility found on the CPU: {error}", logging.WARNING)
        return TorchBackend(find_visible, find_crossings)
