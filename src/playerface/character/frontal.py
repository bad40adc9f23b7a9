"""A photo as it would lie on the rig's own neutral head, seen from the front.

There the face is symmetric and every feature has a known place, whoever it is and however they posed.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.interpolate import RBFInterpolator
from torch import Tensor
from torch.nn import functional as F

from playerface.rig import CharacterRenderer, FaceParams
from playerface.rig.unwrap import at_texels
from playerface_render import sample_texture, to_picture, vertex_normals

_NUDGE_REACH, _NUDGE_STIFFNESS = 0.07, 0.03  # fractions of the frame
_HIDDEN_BY = 0.08  # in distances between the eyes


class Places(NamedTuple):
    """For each pixel of the front view, or each texel."""

    xy: Tensor  # [1, H, W, 2]: where it is in another picture, in fractions of that
    facing: Tensor  # [H, W]: the cosine to that picture's camera; 0 where it is hidden there

    def sample(self, picture: Tensor) -> Tensor:
        """[C, h, w] to [C, H, W]."""
        return sample_texture(picture[None], self.xy, None)[0].permute(2, 0, 1)


class Frontaliser:
    def __init__(self, renderer: CharacterRenderer, size: int, texture_side: int) -> None:
        self.renderer, self.size = renderer, size
        rig, self.camera = renderer.rig, renderer.views["aligned"].camera
        self.rasteriser, self.topology = renderer.drawer.rasteriser, renderer.drawer.without_lashes.topology
        rest = rig.mesh.rest[None]
        self.front = self.rasteriser.rasterise(self.camera.to_clip(rest), self.topology, size)
        surface = rig.surface
        in_texture, _ = at_texels(
            surface.uv, surface.uv_triangles, rig.mesh.triangles, self._seen(rest)[0], texture_side
        )
        self.texels = self._places(in_texture[None], rest)

    def in_render(self, posed: FaceParams) -> Places:
        vertices = self.renderer.rig.vertices(posed)
        return self._places(self.rasteriser.interpolate(self._seen(vertices), self.front), vertices)

    def in_photo(self, in_render: Places, posed: FaceParams, landmarks: Tensor) -> Places:
        """Nudged so that the character's landmarks meet the photo's [68, 2]; a millimetre's miss would show."""
        drawn = self.renderer.landmarks(posed)[0].double().numpy()
        nudge = RBFInterpolator(
            drawn, landmarks.numpy() - drawn, smoothing=_NUDGE_STIFFNESS, kernel="gaussian", epsilon=1 / _NUDGE_REACH
        )
        centres = (np.mgrid[:64, :64][::-1].reshape(2, -1).T + 0.5) / 64
        field = torch.from_numpy(nudge(centres)).float().T.reshape(2, 64, 64)
        return in_render._replace(xy=in_render.xy + in_render.sample(field).permute(1, 2, 0))

    def _seen(self, vertices: Tensor) -> Tensor:
        """[1, V, 4]: place in the picture, nearness, and how squarely each vertex faces the camera."""
        facing = vertex_normals(vertices, self.topology)[..., 2:]
        return torch.cat([to_picture(self.camera.to_clip(vertices)), vertices[..., 2:], facing], -1)

    def _places(self, seen: Tensor, vertices: Tensor) -> Places:
        fragments = self.rasteriser.rasterise(self.camera.to_clip(vertices), self.topology, self.size)
        nearest = self.rasteriser.interpolate(vertices[..., 2:] + 1, fragments)[..., 0] - 1
        places = Places(seen[..., :2], seen[0, ..., 3])
        behind = places.sample(-F.max_pool2d(-nearest, 3, 1, 1))[0] - seen[0, ..., 2]
        return places._replace(facing=places.facing.relu() * (behind < _HIDDEN_BY * self.renderer.rig.eye_distance))
