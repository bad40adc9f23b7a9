"""The sums behind vertex normals. PyTorch spends most of its time here on tensors the size of the triangle list."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from playerface_render.raster.cpu.threads import as_array, kernel, run_jobs

Vector = tuple[float, float, float]


class AreaVectors(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vertices: Tensor, triangles: Tensor) -> Tensor:
        ctx.save_for_backward(vertices, triangles)
        points, corners = as_array(vertices), as_array(triangles)
        sums = np.zeros((len(points), 3, points.shape[1]), np.float32)
        run_jobs(lambda item: _forward(points[item], corners, sums[item].T), len(points))
        return torch.from_numpy(sums)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, sums_grad: Tensor) -> tuple[Tensor, None]:
        points, corners, incoming = map(as_array, (*ctx.saved_tensors, sums_grad))
        out = np.zeros_like(points)
        run_jobs(lambda item: _backward(points[item], corners, incoming[item].T, out[item]), len(points))
        return torch.from_numpy(out), None


@kernel
def _side(points: np.ndarray, start: int, end: int) -> Vector:
    return points[end, 0] - points[start, 0], points[end, 1] - points[start, 1], points[end, 2] - points[start, 2]


@kernel
def _add_cross(sums: np.ndarray, vertex: int, a: Vector, b: Vector) -> None:
    sums[vertex, 0] += a[1] * b[2] - a[2] * b[1]
    sums[vertex, 1] += a[2] * b[0] - a[0] * b[2]
    sums[vertex, 2] += a[0] * b[1] - a[1] * b[0]


@kernel
def _forward(points: np.ndarray, triangles: np.ndarray, sums: np.ndarray) -> None:
    for triangle in range(len(triangles)):
        i, j, k = (
            np.uint32(triangles[triangle, 0]),
            np.uint32(triangles[triangle, 1]),
            np.uint32(triangles[triangle, 2]),
        )
        one, other = _side(points, i, j), _side(points, i, k)
        _add_cross(sums, i, one, other)
        _add_cross(sums, j, one, other)
        _add_cross(sums, k, one, other)


@kernel
def _backward(points: np.ndarray, triangles: np.ndarray, sums_grad: np.ndarray, points_grad: np.ndarray) -> None:
    for triangle in range(len(triangles)):
        i, j, k = (
            np.uint32(triangles[triangle, 0]),
            np.uint32(triangles[triangle, 1]),
            np.uint32(triangles[triangle, 2]),
        )
        area_grad = (
            sums_grad[i, 0] + sums_grad[j, 0] + sums_grad[k, 0],
            sums_grad[i, 1] + sums_grad[j, 1] + sums_grad[k, 1],
            sums_grad[i, 2] + sums_grad[j, 2] + sums_grad[k, 2],
        )
        _add_cross(points_grad, i, area_grad, _side(points, j, k))
        _add_cross(points_grad, j, area_grad, _side(points, k, i))
        _add_cross(points_grad, k, area_grad, _side(points, i, j))
