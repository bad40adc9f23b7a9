"""Skinning in plain PyTorch: what a CPU trains with, and what the CUDA kernels must match."""

import torch
from torch import Tensor


def skin_reference(
    rest: Tensor,
    blendshapes: Tensor,
    coefficients: Tensor,
    bone_indices: Tensor,
    bone_weights: Tensor,
    transforms: Tensor,
) -> Tensor:
    batch, bone_count = transforms.shape[:2]
    vertex_count = len(rest)
    with torch.autocast(rest.device.type, enabled=False):
        shaped = torch.addmm(rest.flatten(), coefficients, blendshapes.flatten(1)).view(batch, vertex_count, 3)
        # With a head's few bones, one dense product beats gathering four matrices a vertex and scattering back.
        weights = rest.new_zeros(bone_count, vertex_count).scatter_add(0, bone_indices.T.long(), bone_weights.T)
        # Vertices innermost, so that the products below vectorise.
        *columns, posed = (column @ weights for column in transforms.permute(3, 0, 2, 1).contiguous())
        for column, coordinate in zip(columns, shaped.permute(2, 0, 1).contiguous(), strict=True):
            posed = torch.addcmul(posed, column, coordinate[:, None])
        return posed.mT.contiguous()
