"""Pictures of a model from the front, in its own textures."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from playerface.rig.lighting import DEFAULT_LIGHTING
from playerface.rig.renderer import BACKGROUND_GREY
from playerface.rig.surface import shrunk
from playerface.rigging.head import Floats, Ints
from playerface.rigging.shadow_map import look_from_front
from playerface.rigging.studio.model import Model, texels_at
from playerface_render import Rasteriser, Topology, shade, vertex_normals

_SUPERSAMPLE = 2


class View(NamedTuple):
    picture: NDArray[np.uint8]
    centre: Floats
    width: float
    seen: Floats  # [N, 3]: points of the surface that shows

    def to_model(self, pixels: Floats) -> Floats:
        return (pixels / len(self.picture) - 0.5) * (self.width, -self.width) + self.centre

    def to_pixels(self, points: Floats) -> Floats:
        return ((points - self.centre) / (self.width, -self.width) + 0.5) * len(self.picture)

    def on_surface(self, points: Floats) -> Floats:
        """[N, 2] to [N, 3]."""
        return np.c_[points, [self.seen[np.square(self.seen[:, :2] - point).sum(1).argmin(), 2] for point in points]]


def view_of(model: Model, triangles: Ints, centre: Floats, width: float, size: int) -> View:
    """An orthographic picture of a square around `centre` (x, y)."""
    topology = Topology(torch.from_numpy(triangles))
    fragments = look_from_front(model.vertices, topology, centre, width, _SUPERSAMPLE * size)
    normals = vertex_normals(torch.from_numpy(model.vertices / width).float()[None], topology)[0].numpy()
    attributes = torch.from_numpy(np.c_[model.vertices, normals, model.uv]).float()
    ids = fragments.triangle_ids[0].numpy()
    shown = ids >= 0
    seen, normals, uv = np.split(Rasteriser().interpolate(attributes[None], fragments)[0].numpy()[shown], [3, 6], 1)
    materials, albedo = model.materials[triangles[ids[shown], 0]], np.zeros_like(seen)
    for material, texture in model.pictures.items():
        albedo[materials == material] = texels_at(texture, uv[materials == material])[:, :3] / 255
    facing = torch.from_numpy(normals * np.sign(normals[:, 2:]))
    picture = np.full((*ids.shape, 3), BACKGROUND_GREY, np.float32)
    picture[shown] = shade(torch.from_numpy(albedo)[None], facing[None], DEFAULT_LIGHTING, torch.tensor(0.2))[0]
    return View((255 * shrunk(picture, _SUPERSAMPLE).clip(0, 1)).astype(np.uint8), centre, width, seen)
