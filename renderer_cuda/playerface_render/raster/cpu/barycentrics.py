"""Perspective-correct barycentrics of the visible triangles, and their gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from playerface_render.raster.cpu.threads import as_array, kernel, run_jobs


class Barycentrics(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: Tensor, triangles: Tensor, ids: Tensor) -> Tensor:
        ctx.save_for_backward(points, triangles, ids)
        vertices, corners, visible = map(as_array, (points, triangles, ids))
        out = np.empty((*ids.shape, 3), np.float32)
        run_jobs(lambda item: _forward(vertices[item], corners, visible[item], out[item]), len(ids))
        return torch.from_numpy(out)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights_grad: Tensor) -> tuple[Tensor, None, None]:
        vertices, corners, visible, incoming = map(as_array, (*ctx.saved_tensors, weights_grad))
        out = np.zeros_like(vertices)
        run_jobs(lambda item: _backward(vertices[item], corners, visible[item], incoming[item], out[item]), len(out))
        return torch.from_numpy(out), None, None


@kernel
def _from_pixel(points: np.ndarray, vertex: int, column: int, row: int) -> tuple[float, float]:
    return points[vertex, 0] - column * points[vertex, 3], points[vertex, 1] - row * points[vertex, 3]


@kernel
def _corners(triangles: np.ndarray, triangle: int) -> tuple[Any, Any, Any]:
    """Unsigned, which spares every access numba's test for a negative index."""
    row = np.uint32(triangle)
    return np.uint32(triangles[row, 0]), np.uint32(triangles[row, 1]), np.uint32(triangles[row, 2])


@kernel
def _forward(points: np.ndarray, triangles: np.ndarray, ids: np.ndarray, weights: np.ndarray) -> None:
    for row in range(ids.shape[0]):
        for column in range(ids.shape[1]):
            if ids[row, column] < 0:
                weights[row, column, 0] = weights[row, column, 1] = weights[row, column, 2] = 0
                continue
            i, j, k = _corners(triangles, ids[row, column])
            x0, y0 = _from_pixel(points, i, column, row)
            x1, y1 = _from_pixel(points, j, column, row)
            x2, y2 = _from_pixel(points, k, column, row)
            e0, e1, e2 = x1 * y2 - y1 * x2, x2 * y0 - y2 * x0, x0 * y1 - y0 * x1
            scale = 1 / (e0 + e1 + e2)
            weights[row, column, 0] = e0 * scale
            weights[row, column, 1] = e1 * scale
            weights[row, column, 2] = e2 * scale


@kernel
def _add_gradient(points_grad: np.ndarray, vertex: int, x: float, y: float, column: int, row: int) -> None:
    points_grad[vertex, 0] += x
    points_grad[vertex, 1] += y
    points_grad[vertex, 3] -= x * column + y * row


@kernel
def _backward(
    points: np.ndarray, triangles: np.ndarray, ids: np.ndarray, weights_grad: np.ndarray, points_grad: np.ndarray
) -> None:
    for row in range(ids.shape[0]):
        for column in range(ids.shape[1]):
            if ids[row, column] < 0:
                continue
            i, j, k = _corners(triangles, ids[row, column])
            x0, y0 = _from_pixel(points, i, column, row)
            x1, y1 = _from_pixel(points, j, column, row)
            x2, y2 = _from_pixel(points, k, column, row)
            e0, e1, e2 = x1 * y2 - y1 * x2, x2 * y0 - y2 * x0, x0 * y1 - y0 * x1
            scale = 1 / (e0 + e1 + e2)
            g0, g1, g2 = weights_grad[row, column, 0], weights_grad[row, column, 1], weights_grad[row, column, 2]
            mean = (g0 * e0 + g1 * e1 + g2 * e2) * scale
            d0, d1, d2 = (g0 - mean) * scale, (g1 - mean) * scale, (g2 - mean) * scale
            _add_gradient(points_grad, i, d2 * y1 - d1 * y2, d1 * x2 - d2 * x1, column, row)
            _add_gradient(points_grad, j, d0 * y2 - d2 * y0, d2 * x0 - d0 * x2, column, row)
            _add_gradient(points_grad, k, d1 * y0 - d0 * y1, d0 * x1 - d1 * x0, column, row)
