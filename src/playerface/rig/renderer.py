"""Parameters become a picture, landmarks and part labels (Eq. 1)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from playerface.errors import PlayerfaceError
from playerface.rig.drawing import SurfaceDrawer
from playerface.rig.lighting import DEFAULT_LIGHTING
from playerface.rig.params import FaceParams
from playerface.rig.rig import ROTATION_RANGE, Rig
from playerface.rig.views import aligned_view, face_view, portrait_view
from playerface_data.landmarks import ARCFACE_MARGIN, ARCFACE_SIZE, FRAME_SIZE
from playerface_render import Camera, Lighting, to_picture

BACKGROUND_GREY = 0.83


class Rendering(NamedTuple):
    image: Tensor  # [B, 3, H, W] sRGB in 0..1, over the background
    alpha: Tensor  # [B, 1, H, W]
    landmarks: Tensor  # [B, 68, 2] in fractions of the picture
    parts: Tensor | None  # [B, H, W] uint8 Part labels, when asked for; they have no gradient


class CharacterRenderer(nn.Module):
    """Differentiable in identity, expression, pose, colours and traits, and in full precision under autocast."""

    def __init__(self, rig: Rig, backend: str = "auto", skinning: str = "auto") -> None:
        super().__init__()
        self.rig = rig
        self.skinning = skinning
        self.views = {"aligned": aligned_view(rig), "face": face_view(rig), "portrait": portrait_view(rig)}
        self.drawer = SurfaceDrawer(rig.mesh.triangles, rig.mesh.pieces, rig.surface, rig.traits, backend)

    def forward(
        self,
        params: FaceParams,
        size: int,
        view: str = "aligned",
        lighting: Lighting | None = None,
        background: Tensor | None = None,
        parts: bool = False,
        supersample: int = 1,
    ) -> Rendering:
        """`background` broadcasts to [B, 3, H, W]. A `supersample` of 2 or 3 is for pictures that people look at."""
        if view not in self.views:
            raise PlayerfaceError(f"no view is named {view!r}: choose {' or '.join(self.views)}")
        camera, pivot_depth = self.views[view]
        vertices = self.rig.vertices(params, self.skinning, pivot_depth=pivot_depth)
        with torch.autocast(vertices.device.type, enabled=False):
            colours, traits = params.colours.to(vertices.dtype), params.traits.to(vertices.dtype)
            drawing = self.drawer(vertices, colours, traits, camera, lighting or DEFAULT_LIGHTING, size * supersample)
            colour, alpha = (layer.permute(0, 3, 1, 2) for layer in drawing)
            if supersample > 1:
                colour, alpha = F.avg_pool2d(colour, supersample), F.avg_pool2d(alpha, supersample)
            image = colour + (1 - alpha) * (BACKGROUND_GREY if background is None else background)
            return Rendering(
                image.clamp(0, 1).contiguous(),
                alpha.clamp(0, 1),
                self._landmarks(vertices[:, self.rig.anchors.vertices], params, camera),
                self.drawer.read(self.drawer.labels, vertices, camera, size) if parts else None,
            )

    def face_in_frame(
        self, params: FaceParams, lighting: Lighting | None = None, background: Tensor | None = None
    ) -> Rendering:
        """The aligned frame with its margin left undrawn, for three fifths of the work."""
        drawn = self(params, ARCFACE_SIZE, "face", lighting, background)
        image, alpha = (F.pad(layer, [ARCFACE_MARGIN] * 4) for layer in drawn[:2])
        return Rendering(image, alpha, (drawn.landmarks * ARCFACE_SIZE + ARCFACE_MARGIN) / FRAME_SIZE, None)

    def landmarks(self, params: FaceParams) -> Tensor:
        """[B, 68, 2] in the aligned view, without drawing."""
        vertices = self.rig.vertices(params, self.skinning, subset=self.rig.anchors.vertices)
        return self._landmarks(vertices, params, self.views["aligned"].camera)

    def _landmarks(self, anchor_vertices: Tensor, params: FaceParams, camera: Camera) -> Tensor:
        anchors = self.rig.anchors
        points = to_picture(camera.to_clip(anchors.points(anchor_vertices)))
        return anchors.landmarks(points, params.pose[:, 5:].to(points.dtype) * ROTATION_RANGE)
