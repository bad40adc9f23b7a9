"""Tensors to pixels, differentiably. Knows nothing about faces.

Dimension letters: B batch, V vertices, T triangles, K blendshapes, J bones, H and W the picture, C channels.
"""

from playerface_render.camera import Camera, to_picture
from playerface_render.errors import RenderError
from playerface_render.normals import vertex_normals
from playerface_render.raster.fragments import Fragments
from playerface_render.raster.rasteriser import Rasteriser
from playerface_render.shading import Lighting, shade
from playerface_render.skinning.skin import skin
from playerface_render.texture import prefilter_texture, sample_texture
from playerface_render.topology import Topology

__all__ = [
    "Camera",
    "Fragments",
    "Lighting",
    "Rasteriser",
    "RenderError",
    "Topology",
    "prefilter_texture",
    "sample_texture",
    "shade",
    "skin",
    "to_picture",
    "vertex_normals",
]
