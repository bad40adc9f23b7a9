"""What hides a point from a viewer far along +z."""

import numpy as np
import torch

from playerface.rigging.head import Floats
from playerface_render import Fragments, Rasteriser, Topology


def look_from_front(vertices: Floats, topology: Topology, centre: Floats, width: float, size: int) -> Fragments:
    """An orthographic picture of a square around `centre` (x, y)."""
    depth = -vertices[:, 2] / (2 * np.abs(vertices[:, 2]).max() or 1)
    clip = np.c_[(vertices[:, :2] - centre) * (2 / width), depth, np.ones(len(vertices))]
    return Rasteriser().rasterise(torch.from_numpy(clip).float()[None], topology, size)


def depth_behind(vertices: Floats, topology: Topology, points: Floats, size: int) -> Floats:
    """[N]: how far each point is behind the mesh's nearest surface; negative in front of it or beside it."""
    low, high = points[:, :2].min(0), points[:, :2].max(0)
    centre, width = (low + high) / 2, 1.01 * (high - low).max()
    fragments = look_from_front(vertices, topology, centre, width, size)
    column, row = ((0.5 + (points[:, :2] - centre) / (width, -width)) * size).astype(int).T
    triangle = fragments.triangle_ids[0].numpy()[row, column]
    corners = vertices[topology.triangles.numpy()[triangle], 2]
    surface = (corners * fragments.barycentrics[0].numpy()[row, column]).sum(-1)
    return np.where(triangle >= 0, surface - points[:, 2], -np.inf)
