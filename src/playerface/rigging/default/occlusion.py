"""Baked soft shadows."""

import numpy as np
import torch

from playerface.rigging.default.patch import Patch
from playerface.rigging.head import Floats, unit
from playerface.rigging.shadow_map import depth_behind
from playerface_render import Topology

_LIGHTS = 128
_LIFT = 0.7  # off the surface, so that it does not shadow itself
_SOFTBOX = np.array([0.0, 0.5, 0.87])


def openness(patch: Patch, positions: Floats) -> Floats:
    """[V]: the share of a portrait studio's light, brightest above the camera, that the mesh lets reach each vertex."""
    height = 1 - (2 * np.arange(_LIGHTS) + 1) / _LIGHTS
    turn = np.arange(_LIGHTS) * np.pi * (3 - np.sqrt(5))
    directions = np.c_[np.sqrt(1 - height**2) * np.cos(turn), height, np.sqrt(1 - height**2) * np.sin(turn)]
    normals, topology = patch.normals(positions), Topology(torch.from_numpy(patch.triangles))
    lifted = positions + _LIFT * normals
    arriving, possible = np.zeros(len(positions)), np.full(len(positions), 1e-9)
    for direction in directions:
        right = unit(np.cross([0, 1, 0], direction))
        frame = np.stack([right, np.cross(direction, right), direction], 1)
        behind = depth_behind(positions @ frame, topology, lifted @ frame, 640)
        light = np.maximum(normals @ direction - 0.15, 0) * (0.25 + np.maximum(direction @ _SOFTBOX, 0) ** 2)
        arriving += light * (behind < _LIFT)
        possible += light
    return patch.blurred(arriving / possible)
