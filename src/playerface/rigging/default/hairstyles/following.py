"""Which vertex of the head each vertex of the hair moves with."""

import numpy as np
import torch

from playerface.rig.mesh import Mesh
from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.head import Floats, Ints

_REACH = 180.0  # a vertex this far away is as poor a choice as one with quite other weights


def followed(body: Body, mesh: Mesh, points: Floats) -> Ints:
    """The nearest would kink a lock between jaw and shoulder. This is a near one whose weights are like all around."""
    # The middle of the face has bones of its own, which should not pull at hair.
    x, y, z = body.points[body.outer].T
    candidates = body.outer[(np.abs(x) > 48) | (y > 28) | (y < -125) | (z < -60)]
    joints, shares = mesh.joints[candidates].long(), mesh.weights[candidates]
    weights = torch.zeros(len(candidates), int(joints.max()) + 1).scatter_add(1, joints, shares)
    squared = torch.cdist(torch.from_numpy(points), torch.from_numpy(body.points[candidates])).float().square()
    closeness = (squared + 25).pow(-3)
    around = closeness @ weights / closeness.sum(1, keepdim=True)
    return candidates[(torch.cdist(around, weights).square() + squared / _REACH**2).argmin(1).numpy()]
