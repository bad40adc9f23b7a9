"""Vertex attributes at pixels, and their gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from playerface_render.raster.cpu.threads import as_array, kernel, run_jobs


class Interpolation(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, attributes: Tensor, barycentrics: Tensor, indices: Tensor, ids: Tensor) -> Tensor:
        ctx.save_for_backward(attributes, barycentrics, indices, ids)
        values, weights, corners, visible = map(as_array, (attributes, barycentrics, indices, ids))
        out = np.empty((*ids.shape, attributes.shape[2]), np.float32)
        run_jobs(
            lambda item: _forward(values[item % len(values)], weights[item], corners, visible[item], out[item]),
            len(ids),
        )
        return torch.from_numpy(out)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, image_grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        values, weights, corners, visible, incoming = map(as_array, (*ctx.saved_tensors, image_grad))
        # Shared attributes get a gradient per item too, so that no two threads add to one number.
        values_grad = np.zeros((len(visible), *values.shape[1:]), np.float32)
        weights_grad = np.empty_like(weights)

        def job(item: int) -> None:
            inputs = values[item % len(values)], weights[item], corners, visible[item]
            _backward(*inputs, incoming[item], values_grad[item], weights_grad[item])

        run_jobs(job, len(visible))
        return torch.from_numpy(values_grad).sum_to_size(values.shape), torch.from_numpy(weights_grad), None, None


@kernel
def _forward(values: np.ndarray, weights: np.ndarray, indices: np.ndarray, ids: np.ndarray, image: np.ndarray) -> None:
    image[:] = 0
    for row in range(ids.shape[0]):
        for column in range(ids.shape[1]):
            if ids[row, column] < 0:
                continue
            triangle = np.uint32(ids[row, column])
            i, j, k = np.uint32(indices[triangle, 0]), np.uint32(indices[triangle, 1]), np.uint32(indices[triangle, 2])
            w0, w1, w2 = weights[row, column, 0], weights[row, column, 1], weights[row, column, 2]
            for channel in range(values.shape[1]):
                image[row, column, channel] = (
                    w0 * values[i, channel] + w1 * values[j, channel] + w2 * values[k, channel]
                )


@kernel
def _backward(
    values: np.ndarray,
    weights: np.ndarray,
    indices: np.ndarray,
    ids: np.ndarray,
    image_grad: np.ndarray,
    values_grad: np.ndarray,
    weights_grad: np.ndarray,
) -> None:
    for row in range(ids.shape[0]):
        for column in range(ids.shape[1]):
            g0 = g1 = g2 = np.float32(0)
            if ids[row, column] >= 0:
                triangle = np.uint32(ids[row, column])
                i, j, k = (
                    np.uint32(indices[triangle, 0]),
                    np.uint32(indices[triangle, 1]),
                    np.uint32(indices[triangle, 2]),
                )
                w0, w1, w2 = weights[row, column, 0], weights[row, column, 1], weights[row, column, 2]
                for channel in range(values.shape[1]):
                    incoming = image_grad[row, column, channel]
                    g0 += incoming * values[i, channel]
                    g1 += incoming * values[j, channel]
                    g2 += incoming * values[k, channel]
                    values_grad[i, channel] += incoming * w0
                    values_grad[j, channel] += incoming * w1
                    values_grad[k, channel] += incoming * w2
            weights_grad[row, column, 0], weights_grad[row, column, 1], weights_grad[row, column, 2] = g0, g1, g2
