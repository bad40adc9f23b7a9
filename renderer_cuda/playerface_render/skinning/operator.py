"""The skinning kernels as PyTorch operators, which autograd and torch.compile understand."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from playerface_render.cuda import extension
from playerface_render.errors import RenderError


@torch.library.custom_op("playerface_render::skin", mutates_args=())
def skin_fused(
    rest: Tensor,
    blendshapes: Tensor,
    coefficients: Tensor,
    bone_indices: Tensor,
    bone_weights: Tensor,
    transforms: Tensor,
) -> Tensor:
    inputs = rest, blendshapes, coefficients, bone_indices, bone_weights, transforms
    posed = _new_posed(*inputs)
    _launch("skin_forward", inputs, [None, None, None, posed])
    return posed


@torch.library.custom_op("playerface_render::skin_backward", mutates_args=())
def skin_fused_backward(inputs: list[Tensor], posed_grad: Tensor) -> tuple[Tensor, Tensor]:
    gradients = _new_gradients(inputs, posed_grad)
    _launch("skin_backward", [*inputs, posed_grad], [*gradients, None])
    return gradients


def _launch(name: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor | None]) -> None:
    rest, blendshapes, _, bone_indices, _, transforms, *_ = inputs
    if any(tensor.dtype != (torch.int32 if tensor is bone_indices else torch.float32) for tensor in inputs):
        raise RenderError("The skinning kernels take float32 values and int32 indices; `skin` converts them.")
    sizes = len(transforms), len(rest), len(blendshapes), transforms.shape[1]
    extension.load_for(rest.device).launch(name, inputs, outputs, sizes)


def _new_posed(*inputs: Tensor) -> Tensor:
    rest, *_, transforms = inputs
    return rest.new_empty(transforms.shape[0], *rest.shape)


def _new_gradients(inputs: list[Tensor], posed_grad: Tensor) -> tuple[Tensor, Tensor]:
    _, _, coefficients, _, _, transforms = inputs
    return posed_grad.new_zeros(coefficients.shape), posed_grad.new_zeros(transforms.shape)


def _save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, posed_grad: Tensor) -> tuple[Tensor | None, ...]:
    coefficients_grad, transforms_grad = skin_fused_backward(list(ctx.saved_tensors), posed_grad)
    return None, None, coefficients_grad, None, None, transforms_grad


skin_fused.register_fake(_new_posed)
skin_fused_backward.register_fake(_new_gradients)
skin_fused.register_autograd(_backward, setup_context=_save_inputs)
