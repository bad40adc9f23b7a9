"""Where the 68 landmarks sit on the mesh."""

from dataclasses import dataclass

import torch
from torch import Tensor

from playerface.rig.record import TensorRecord
from playerface_data.landmarks import COUNT, JAW


@dataclass(eq=False, repr=False)
class Anchors(TensorRecord):
    """Points on triangles: the 68 landmarks, then for each jaw landmark a track that runs in across the cheek.

    dlib puts jaw landmarks on the outline that it sees. On the side that turns away, the cheek hides the jaw, so the
    landmark is whichever point of its track reaches furthest out.
    """

    vertices: Tensor  # [N]: the few that the points depend on
    corners: Tensor  # [P, 3] into `vertices`
    barycentrics: Tensor  # [P, 3]
    outwards: Tensor  # [17, 2]: the outline's normal in a front picture

    def points(self, vertices: Tensor) -> Tensor:
        """[..., N, 3] positions of `self.vertices` to [..., P, 3]."""
        return (vertices[..., self.corners, :] * self.barycentrics[..., None]).sum(-2)

    def landmarks(self, points: Tensor, roll: Tensor) -> Tensor:
        """[B, P, 2] points in the picture, and the head's roll [B, 1] in radians, to [B, 68, 2]."""
        tracks = torch.cat([points[:, JAW, None], points[:, COUNT:].unflatten(1, (JAW.stop, -1))], 2)
        x, y = self.outwards.T
        outwards = torch.stack([x * roll.cos() + y * roll.sin(), y * roll.cos() - x * roll.sin()], -1)
        furthest = (tracks * outwards[:, :, None]).sum(-1).argmax(-1)
        jaw = tracks.take_along_dim(furthest[..., None, None], 2)[:, :, 0]
        return torch.cat([jaw, points[:, JAW.stop : COUNT]], 1)
