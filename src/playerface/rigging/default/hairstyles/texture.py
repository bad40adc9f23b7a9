"""The bald bust as the rig's texture sees it."""

import cv2
import numpy as np
import torch
from scipy.ndimage import distance_transform_edt

from playerface.rig.params import BROWS
from playerface.rig.surface import DETAIL, GLOSS, Surface, quantised
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.hair import depth_in_hair
from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.default.patch import Region
from playerface.rigging.default.skin import paint_shadows, paint_skin
from playerface.rigging.head import Floats, smoothstep
from playerface.rigging.shadow_map import look_from_front
from playerface_render import Topology

_SHAVED_MARGIN = 16.0  # beyond the head's own hairline
_GUTTER = 12


class Layout:
    """Which point of the skin each texel of a picture shows, at some size."""

    def __init__(self, body: Body, surface: Surface, side: int) -> None:
        corners = np.c_[surface.uv.numpy() * (1, -1), np.ones(len(surface.uv))]
        topology = Topology(surface.uv_triangles[: len(body.skin.triangles)])
        fragments = look_from_front(corners, topology, np.array([0.5, -0.5]), 1.0, side)
        ids = fragments.triangle_ids[0].numpy()
        distance, nearest = distance_transform_edt(ids < 0, return_indices=True)
        self.triangles, self._shares = ids[tuple(nearest)], fragments.barycentrics[0].numpy()[tuple(nearest)]
        self.in_use = distance <= _GUTTER * side / len(surface.label_texels)
        self._corners = body.skin.triangles

    def spread(self, values: Floats, where: np.ndarray) -> Floats:
        """[texels in `where`, ...] from the vertices' values."""
        corners = values.astype(np.float32)[self._corners[self.triangles[where]]]
        return np.einsum("nc,nc...->n...", self._shares[where], corners)


class Scalp:
    """The texels that a style may repaint. Its pictures stop at the lowest of them."""

    def __init__(self, body: Body, surface: Surface, openness: Floats) -> None:
        layout = Layout(body, surface, len(surface.label_texels))
        near = (depth_in_hair(body.points)[body.skin.triangles] > -_SHAVED_MARGIN).any(1)
        where = layout.in_use & (near & (body.skin.regions == Region.HEAD))[layout.triangles]
        self.points, self.is_ear = layout.spread(body.points, where), layout.spread(body.is_ear, where)
        self._openness, self._brows = layout.spread(openness, where), surface.texels[..., BROWS]
        self._where = where[: np.flatnonzero(where.any(1))[-1] + 1]

    def picture(self, values: np.ndarray, elsewhere: float = 0) -> np.ndarray:
        picture = np.full(self._where.shape + values.shape[1:], elsewhere, np.uint8)
        picture[self._where] = np.clip(np.rint(values), 0, 255)
        return picture

    def shaved(self) -> tuple[np.ndarray, np.ndarray]:
        """Bare skin's detail above its gloss, and how much of it to lay on above its labels."""
        canvas = Canvas(Region.HEAD, self.points, np.zeros((len(self.points), 2)), self._openness)
        paint_skin(canvas, self.is_ear)
        paint_shadows(canvas)
        texels = quantised(canvas.layers)
        amount = self.picture(255 * smoothstep(-_SHAVED_MARGIN, -9, depth_in_hair(self.points)))
        amount[self._brows[: len(amount)] > 0] = 0
        detail, gloss = self.picture(texels[:, DETAIL], 128), self.picture(texels[:, GLOSS], 60)
        smooth_gloss = cv2.cvtColor(cv2.blur(gloss, (5, 5)), cv2.COLOR_GRAY2BGR)
        return np.r_[detail, smooth_gloss], np.r_[amount, self.picture(canvas.labels)]


def encoded(picture: np.ndarray, quality: int | None = None) -> torch.Tensor:
    """As lossy WebP, or with no quality as PNG."""
    kind, settings = (
        (".webp", [cv2.IMWRITE_WEBP_QUALITY, quality]) if quality else (".png", [cv2.IMWRITE_PNG_COMPRESSION, 9])
    )
    return torch.from_numpy(cv2.imencode(kind, np.clip(np.rint(picture), 0, 255).astype(np.uint8), settings)[1].ravel())
