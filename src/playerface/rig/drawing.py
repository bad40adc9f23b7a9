"""Vertices and a painted surface become pixels."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from playerface.rig.mesh import Piece
from playerface.rig.surface import Surface
from playerface.rig.traits import Traits
from playerface_render import Camera, Fragments, Lighting, Rasteriser, Topology, sample_texture, shade, vertex_normals

# A lash is a quarter of a millimetre wide. In a smaller picture it would only flicker; the painted lash line remains.
_SMALLEST_SIZE_WITH_LASHES = 384
_TEXELS_PER_PIXEL = 3


class Drawing(NamedTuple):
    colour: Tensor  # [B, H, W, 3], multiplied by alpha
    alpha: Tensor  # [B, H, W, 1]


class _Detail(nn.Module):
    """The triangles that are drawn at one level of detail."""

    uv_triangles: Tensor

    def __init__(self, triangles: Tensor, uv_triangles: Tensor) -> None:
        super().__init__()
        self.topology = Topology(triangles)
        self.register_buffer("uv_triangles", uv_triangles.int(), persistent=False)


class SurfaceDrawer(nn.Module):
    labels: Tensor

    def __init__(
        self, triangles: Tensor, pieces: Tensor, surface: Surface, traits: Traits | None = None, backend: str = "auto"
    ) -> None:
        super().__init__()
        self.surface = surface
        self.traits = traits if traits and len(traits.marking) else None
        self.rasteriser = Rasteriser(backend)
        solid = pieces[triangles[:, 0]] != Piece.LASHES
        self.with_lashes = _Detail(triangles, surface.uv_triangles)
        self.without_lashes = _Detail(triangles[solid], surface.uv_triangles[solid])
        self.register_buffer("labels", surface.labels(), persistent=False)
        self._textures: dict[tuple[str, int], Tensor] = {}

    def forward(
        self, vertices: Tensor, colours: Tensor, amounts: Tensor, camera: Camera, lighting: Lighting, size: int
    ) -> Drawing:
        """`amounts` are those of the traits."""
        detail = self.with_lashes if size >= _SMALLEST_SIZE_WITH_LASHES else self.without_lashes
        fragments = self.rasteriser.rasterise(camera.to_clip(vertices), detail.topology, size)
        normals = self.rasteriser.interpolate(vertex_normals(vertices, detail.topology), fragments)
        albedo, gloss = self.paint(fragments, colours, amounts)
        lit = shade(albedo.permute(0, 2, 3, 1), normals, lighting, gloss.permute(0, 2, 3, 1)).clamp(0, 1)
        smooth = self.rasteriser.antialias(F.pad(lit, (0, 1), value=1.0) * fragments.mask, fragments)
        return Drawing(*smooth.split([3, 1], -1))

    def paint(self, fragments: Fragments, colours: Tensor, amounts: Tensor) -> tuple[Tensor, Tensor]:
        """Unlit: albedo [B, 3, H, W] and gloss [B, 1, H, W]."""
        detail = self.with_lashes if fragments.topology is self.with_lashes.topology else self.without_lashes
        uv = self.rasteriser.interpolate(self.surface.uv[None], fragments, detail.uv_triangles)
        albedo, gloss = self.surface.dye(self._sample(self.surface.layers, uv), colours)
        if self.traits:
            marks = self._sample(self.traits.marks, self.traits.in_window(uv))
            albedo = self.traits.mark(albedo, marks, amounts, self.surface.pigments(colours))
        return albedo, gloss

    @torch.no_grad()
    def read(self, texture: Tensor, vertices: Tensor, camera: Camera, size: int) -> Tensor:
        """[B, H, W]: the texel of `texture` [h, w] at each pixel's centre, and zero on the background."""
        detail = self.without_lashes
        fragments = self.rasteriser.rasterise(camera.to_clip(vertices), detail.topology, size)
        u, v = self.rasteriser.interpolate(self.surface.uv[None], fragments, detail.uv_triangles).unbind(-1)
        height, width = texture.shape
        texels = texture[(v * height).long().clamp(0, height - 1), (u * width).long().clamp(0, width - 1)]
        return texels * (fragments.triangle_ids >= 0)

    def _sample(self, texture: Callable[[int], Tensor], uv: Tensor) -> Tensor:
        shrink = max(1, round(max(self.labels.shape) / (_TEXELS_PER_PIXEL * uv.shape[1])))
        key = texture.__name__, shrink
        # A cached tensor that was made in inference mode could not be used in a later training step.
        with torch.inference_mode(False):
            texels = self._textures[key] if key in self._textures else texture(shrink)[None]
            self._textures[key] = texels.to(self.surface.uv)
        return sample_texture(self._textures[key], uv, None).permute(0, 3, 1, 2)
