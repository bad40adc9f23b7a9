"""Calling the compiled library with tensors."""

import ctypes
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from playerface_render.announce import announce
from playerface_render.cuda.build import build_library
from playerface_render.errors import RenderError


class Extension:
    """A loaded library."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._library = ctypes.CDLL(str(path))
        except OSError as error:
            raise RenderError(f"Cannot load {path} ({error}). Delete it, and it will be compiled again.") from error

    def check_device(self, index: int) -> None:
        if failure := self._call("check_device", index):
            raise RenderError(
                f"The CUDA extension cannot run on cuda:{index}: {failure}. "
                f"Use a CUDA toolkit that the driver supports, and delete {self._path}."
            )

    def launch(
        self, name: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor | None], sizes: Sequence[int]
    ) -> None:
        """Queue a kernel on the current stream. Its struct of arguments holds these, in this order, in 64 bits each.

        The caller answers for types and shapes, and for `outputs` being contiguous.
        """
        # Named, so that any contiguous copies outlive the launch.
        arrays = [*(tensor.contiguous() for tensor in inputs), *outputs]
        fields = [*(0 if tensor is None else tensor.data_ptr() for tensor in arrays), *sizes]
        index = inputs[0].get_device()
        stream = torch.cuda.current_stream(index).cuda_stream if index >= 0 else None
        with torch.cuda.device(index):
            failure = self._call(name, (ctypes.c_uint64 * len(fields))(*fields), index, ctypes.c_void_p(stream))
        if failure:
            raise RenderError(f"The CUDA kernel {name} did not start: {failure}.")

    def _call(self, name: str, *arguments: object) -> str | None:
        function = getattr(self._library, name)
        function.restype = ctypes.c_char_p
        failure = function(*arguments)
        return failure and failure.decode()


@cache
def load_for(device: torch.device) -> Extension:
    if device.type != "cuda":
        raise RenderError(f'The CUDA extension cannot run on {device}. Move the tensors, or use backend="auto".')
    major, minor = torch.cuda.get_device_capability(device)
    extension = Extension(build_library(10 * major + minor))
    with torch.cuda.device(device):
        extension.check_device(device.index)
    return extension


@cache
def runs_on(device: torch.device) -> bool:
    """For callers that can do without it: a failure is a warning."""
    try:
        load_for(device)
    except RenderError as error:
        announce(
            f"Without the CUDA extension on {device}, skinning is slower and silhouette gradients are weaker: {error}",
            logging.WARNING,
        )
        return False
    return True
