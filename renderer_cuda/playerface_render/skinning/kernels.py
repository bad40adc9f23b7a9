"""Calling the compiled skinning library with tensors."""

import ctypes
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from playerface_render.cuda_build import build_library
from playerface_render.errors import RenderError

_INPUTS = ("rest", "blendshapes", "coefficients", "bone_indices", "bone_weights", "transforms")
_OTHER_ARRAYS = ("posed", "posed_grad", "coefficients_grad", "transforms_grad")
_SIZES = ("batch", "vertex_count", "shape_count", "bone_count")


class _Arguments(ctypes.Structure):
    """Mirrors `SkinningArguments` in csrc/skinning.cuh."""

    _fields_ = [(name, ctypes.c_void_p) for name in _INPUTS + _OTHER_ARRAYS] + [
        (name, ctypes.c_int64) for name in _SIZES
    ]


class SkinningKernels:
    """A loaded library. `inputs` are `skin`'s six tensors, in its order, with shapes already checked."""

    def __init__(self, path: Path) -> None:
        try:
            self._library = ctypes.CDLL(str(path))
        except OSError as error:
            raise RenderError(f"Cannot load {path} ({error}). Delete it, and it will be compiled again.") from error
        for function in (self._library.skin_forward, self._library.skin_backward):
            function.argtypes = [ctypes.POINTER(_Arguments), ctypes.c_int, ctypes.c_void_p]
            function.restype = ctypes.c_char_p
        self._library.check_device.restype = ctypes.c_char_p

    def check_device(self, index: int) -> None:
        if failure := self._library.check_device(index):
            raise RenderError(
                f"The skinning extension cannot run on cuda:{index}: {failure.decode()}. "
                f"Use a CUDA toolkit that the driver supports, and delete {self._library._name}."
            )

    def forward(self, inputs: Sequence[Tensor], posed: Tensor) -> None:
        _call(self._library.skin_forward, inputs, posed=posed)

    def backward(
        self, inputs: Sequence[Tensor], posed_grad: Tensor, coefficients_grad: Tensor, transforms_grad: Tensor
    ) -> None:
        gradients = {"coefficients_grad": coefficients_grad, "transforms_grad": transforms_grad}
        _call(self._library.skin_backward, inputs, posed_grad=posed_grad, **gradients)


@cache
def kernels_for(device: torch.device) -> SkinningKernels:
    if device.type != "cuda":
        raise RenderError(
            f'The cuda skinning back end cannot run on {device}. Move the tensors, or use backend="auto".'
        )
    major, minor = torch.cuda.get_device_capability(device)
    kernels = SkinningKernels(build_library("skinning", 10 * major + minor))
    with torch.cuda.device(device):
        kernels.check_device(device.index)
    return kernels


def _call(function: Any, inputs: Sequence[Tensor], **others: Tensor) -> None:
    # Named, so that any contiguous copies outlive the launch.
    arrays = {name: tensor.contiguous() for name, tensor in (dict(zip(_INPUTS, inputs, strict=True)) | others).items()}
    for name, tensor in arrays.items():
        if tensor.dtype != (torch.int32 if name == "bone_indices" else torch.float32):
            raise RenderError(
                f"The skinning extension takes float32 values and int32 indices; {name} is {tensor.dtype}."
            )
    batch, bone_count = arrays["transforms"].shape[:2]
    shape_count, vertex_count = arrays["blendshapes"].shape[:2]
    pointers = {name: tensor.data_ptr() for name, tensor in arrays.items()}
    arguments = _Arguments(
        **pointers, batch=batch, vertex_count=vertex_count, shape_count=shape_count, bone_count=bone_count
    )
    index = inputs[0].get_device()
    stream = torch.cuda.current_stream(index).cuda_stream if index >= 0 else None
    with torch.cuda.device(index):
        failure = function(ctypes.byref(arguments), index, stream)
    if failure:
        raise RenderError(f"The skinning kernel did not start: {failure.decode()}.")
