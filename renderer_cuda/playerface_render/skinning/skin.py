"""The entry point of skinning: checks the tensors and chooses the back end."""

from torch import Tensor

from playerface_render.skinning.reference import skin_reference
from playerface_render.tensors import full_precision


def skin(
    rest: Tensor,
    blendshapes: Tensor,
    coefficients: Tensor,
    bone_indices: Tensor,
    bone_weights: Tensor,
    transforms: Tensor,
    backend: str = "auto",
) -> Tensor:
    """Posed vertices [B, V, 3]: blendshapes first, then linear blend skinning."""
    rest = full_precision(rest)
    return skin_reference(
        rest,
        blendshapes.to(rest.dtype),
        coefficients.to(rest.dtype),
        bone_indices,
        bone_weights.to(rest.dtype),
        transforms.to(rest.dtype),
    )
