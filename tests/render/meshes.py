"""Meshes for the renderer's tests and its benchmark."""

import numpy as np
import torch
from scipy.spatial import ConvexHull

from playerface_render import Camera, Topology

# A ball of radius 1 at the origin fills about half of this camera's picture.
CAMERA = Camera(position=(0.0, 0.0, 5.0), focal=2.0)


def bumpy_ball(triangle_count, bumps=0.3):
    """A closed mesh whose bumps hide one another: its vertices [V, 3] and its topology."""
    count = triangle_count // 2 + 2
    steps = np.arange(count) + 0.5
    y, angle = 1 - 2 * steps / count, steps * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - y**2)
    points = np.stack([radius * np.cos(angle), y, radius * np.sin(angle)], 1)
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    points *= 1 + bumps * np.sin(7 * points + 1).prod(1, keepdims=True)
    return torch.tensor(points, dtype=torch.float32), Topology(torch.tensor(triangles))


def turned(vertices, batch):
    """[B, V, 3]: the mesh from `batch` sides."""
    x, y, z = (torch.arange(1.0, batch + 1)[:, None] * torch.tensor([0.3, 0.7, 0.2])).unbind(1)
    zero = torch.zeros(batch)
    return vertices @ torch.matrix_exp(torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], 1).view(-1, 3, 3))


def loose_triangles(count):
    """Triangles that share no vertices."""
    return Topology(torch.arange(3 * count).view(count, 3))


def rectangles(*boxes):
    """Clip coordinates [1, V, 4] and a topology for (left, top, right, bottom, depth) boxes, in picture fractions."""
    corners = [
        [2 * x - 1, 1 - 2 * y, depth, 1.0]
        for left, top, right, bottom, depth in boxes
        for x, y in ((left, top), (left, bottom), (right, bottom), (right, top))
    ]
    triangles = torch.tensor([[0, 1, 2], [0, 2, 3]]) + 4 * torch.arange(len(boxes))[:, None, None]
    return torch.tensor([corners]), Topology(triangles.flatten(0, 1))
