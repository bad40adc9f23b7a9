"""Laying the regions out in one texture, and finding what each texel covers."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.ndimage import distance_transform_edt

from playerface.rig.surface import DETAIL, Surface, painted_surface
from playerface.rig.unwrap import at_texels
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.patch import Patch, Region
from playerface.rigging.head import Floats

_SIZE = 1536
_GUTTER = 12  # keeps the regions apart when the texture is averaged down
_PLACES = {  # left, top, width, height
    Region.HEAD: (0, 0, 1536, 1024),
    Region.TORSO: (0, 1024, 512, 512),
    Region.RIGHT_EYE: (512, 1024, 256, 256),
    Region.LEFT_EYE: (768, 1024, 256, 256),
    Region.UPPER_TEETH: (1024, 1024, 512, 128),
    Region.LOWER_TEETH: (1024, 1152, 512, 128),
    Region.MOUTH_LINING: (512, 1280, 256, 256),
    Region.SOCKETS: (768, 1280, 256, 128),
    Region.TONGUE: (1024, 1280, 128, 128),
    Region.LASHES: (1152, 1280, 64, 64),
}
# MakeHuman's head lies on its side, and gives the back of the head more room than the face.
_FACE_UV, _FACE_UV_RADIUS = (0.87, 0.4832), (0.12, 0.16)


def paint_surface(patch: Patch, openness: Floats, paint: Callable[[Canvas], None]) -> Surface:
    """Hands `paint` each region in turn. `openness` is given for each vertex."""
    uv = _packed_uv(patch)
    corners = torch.from_numpy(uv).float().view(-1, 2)
    own = torch.arange(len(corners)).view(-1, 3)
    attributes = np.concatenate([np.c_[patch.rest, openness][patch.triangles], patch.uv], -1)
    found = at_texels(corners, own, own, torch.from_numpy(attributes).float().view(-1, 6), _SIZE)
    texels, triangle = (tensor.numpy() for tensor in found)

    layers, labels = np.zeros((_SIZE, _SIZE, DETAIL.stop), np.float32), np.zeros((_SIZE, _SIZE), np.uint8)
    for region in Region:
        inside = (triangle >= 0) & (patch.regions[triangle] == region)
        canvas = Canvas(region, texels[inside, :3], texels[inside, 4:], texels[inside, 3])
        paint(canvas)
        layers[inside], labels[inside] = canvas.layers, canvas.labels

    nearest = tuple(distance_transform_edt(triangle < 0, return_distances=False, return_indices=True))
    points, uv_triangles = corners.unique(dim=0, return_inverse=True)
    return painted_surface(points, uv_triangles.view(-1, 3).int(), layers[nearest], labels[nearest])


def face_window() -> tuple[slice, slice]:
    """The rows and columns of the texture that hold the face and the throat."""
    return slice(192, 1008), slice(216, 1320)


def _packed_uv(patch: Patch) -> Floats:
    packed = np.empty_like(patch.uv)
    for region, (left, top, width, height) in _PLACES.items():
        uv = patch.uv[patch.regions == region]
        if region == Region.HEAD:
            uv = np.arcsinh((uv - _FACE_UV) / _FACE_UV_RADIUS)[..., ::-1]
        uv = (uv - uv.min((0, 1))) / np.ptp(uv, (0, 1))
        packed[patch.regions == region] = uv * (np.array([width, height]) - 2 * _GUTTER) + (left, top) + _GUTTER
    return packed / _SIZE
