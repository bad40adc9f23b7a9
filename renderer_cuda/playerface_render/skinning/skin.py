"""The entry point of skinning: checks the tensors and chooses the back end."""

import torch
from torch import Tensor

from playerface_render.announce import announce
from playerface_render.cuda import extension
from playerface_render.errors import RenderError
from playerface_render.skinning.operator import skin_fused
from playerface_render.skinning.reference import skin_reference
from playerface_render.tensors import full_precision, require_indices, require_one_device, require_shape

BACKENDS = ("auto", "cuda", "reference")


def skin(
    rest: Tensor,
    blendshapes: Tensor,
    coefficients: Tensor,
    bone_indices: Tensor,
    bone_weights: Tensor,
    transforms: Tensor,
    backend: str = "auto",
) -> Tensor:
    """Posed vertices [B, V, 3]: blendshapes first, then linear blend skinning.

    `rest` is [V, 3], `blendshapes` [K, V, 3], `coefficients` [B, K], `bone_indices` and `bone_weights` [V, 4], and
    `transforms` [B, J, 3, 4] act on column vectors. The "cuda" back end has gradients for `coefficients` and
    `transforms` only; "auto" takes the reference when another tensor needs one.
    """
    if backend not in BACKENDS:
        raise RenderError(f"There is no skinning back end named {backend!r}; choose from {', '.join(BACKENDS)}.")
    require_shape("rest", rest, "V", 3)
    require_shape("blendshapes", blendshapes, "K", *rest.shape)
    require_shape("transforms", transforms, "B", "J", 3, 4)
    require_shape("coefficients", coefficients, len(transforms), len(blendshapes))
    require_shape("bone_indices", bone_indices, len(rest), 4)
    require_shape("bone_weights", bone_weights, len(rest), 4)
    require_one_device(
        rest=rest,
        blendshapes=blendshapes,
        coefficients=coefficients,
        bone_indices=bone_indices,
        bone_weights=bone_weights,
        transforms=transforms,
    )
    require_indices("bone_indices", bone_indices, transforms.shape[1])
    transforms = full_precision(transforms)
    rest, blendshapes, coefficients, bone_weights = (
        tensor.to(transforms.dtype) for tensor in (rest, blendshapes, coefficients, bone_weights)
    )

    obstacle = _obstacle_to_fusing(rest, blendshapes, bone_weights)
    if backend == "auto":
        backend = "cuda" if rest.is_cuda and obstacle is None and extension.runs_on(rest.device) else "reference"
    elif backend == "cuda" and obstacle is not None:
        raise RenderError(f'The cuda skinning back end {obstacle}. Use backend="reference".')
    if not torch.compiler.is_compiling():
        announce(f"Skinning on {rest.device} with the {backend} back end.")
    run = skin_fused if backend == "cuda" else skin_reference
    return run(rest, blendshapes, coefficients, bone_indices.int(), bone_weights, transforms)


def _obstacle_to_fusing(*mesh: Tensor) -> str | None:
    if mesh[0].dtype != torch.float32:
        return "works in float32 only"
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in mesh):
        return "has no gradients for rest, blendshapes or bone_weights"
    if torch.is_grad_enabled() and torch.are_deterministic_algorithms_enabled():
        return "adds up gradients in no fixed order, and deterministic algorithms were asked for"
    return None
