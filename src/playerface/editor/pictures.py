"""What the page shows, drawn by the renderer that training and `create` use."""

import io
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from playerface.character.portrait import Shot, Studio
from playerface.editor.state import Editing
from playerface.editor.workshop import Photo
from playerface.rig import CharacterRenderer, Rig
from playerface.rig.rig import ROTATION_RANGE
from playerface.rig.views import View
from playerface.rigging.head import Floats
from playerface_data.pictures import as_pixels
from playerface_render import Camera

ZOOM_STEPS = 6
_ZOOM_STEP = 1.17
_PHOTO_SIDE, _CHART_SIDE = 640, 768
# In distances between the eyes. From so far away, a point's depth does not move it in the picture.
_CHART_WIDTH, _CHART_DISTANCE = 3.2, 300.0

_studio = lru_cache(maxsize=1)(Studio)


@torch.no_grad()
def character_picture(editing: Editing, shot: Shot, zoom: int = 0, sharp: bool = True) -> Image.Image:
    """A sharp picture with no zoom is `render`'s. One that is not sharp takes a quarter of the time."""
    draft = editing.now
    renderer, view = _studio(draft.rig).renderer(draft.character), f"zoom {zoom}"
    renderer.views[view] = _closer(renderer.views["portrait"], draft.rig, zoom)
    pose = torch.tensor([[0.0, 0, 0, shot.pitch, shot.yaw, 0]]).deg2rad() / ROTATION_RANGE
    params = draft.character.params._replace(expression=editing.expression, pose=pose)
    return Image.fromarray(as_pixels(renderer(params, shot.size, view, supersample=1 + sharp).image)[0])


def _closer(portrait: View, rig: Rig, zoom: int) -> View:
    """Towards the middle of the face."""
    x, y, z = portrait.camera.position
    y += (float(rig.face_centre[1]) - y) * zoom / ZOOM_STEPS
    return portrait._replace(
        camera=replace(portrait.camera, position=(x, y, z), focal=portrait.camera.focal * _ZOOM_STEP**zoom)
    )


def photo_picture(photo: Photo) -> Image.Image:
    """The chosen face, upright."""
    return Image.fromarray(as_pixels(photo.sitting.image(_PHOTO_SIDE))[0])


class Chart(NamedTuple):
    """The rig's own face from the front, on which landmarks are placed."""

    rig: Rig

    @property
    def _scale(self) -> Floats:
        return _CHART_WIDTH * self.rig.eye_distance * np.array([1, -1])

    def fractions(self, metres: Floats) -> Floats:
        return (metres - self.rig.face_centre[:2].numpy()) / self._scale + 0.5

    def metres(self, fractions: Floats) -> Floats:
        return (fractions - 0.5) * self._scale + self.rig.face_centre[:2].numpy()

    @torch.no_grad()
    def picture(self) -> Image.Image:
        (x, y, z), distance = self.rig.face_centre.tolist(), _CHART_DISTANCE * self.rig.eye_distance
        camera = Camera((x, y, z + distance), _CHART_DISTANCE / _CHART_WIDTH, 0.9 * distance, 1.1 * distance)
        renderer = CharacterRenderer(self.rig)
        renderer.views["chart"] = View(camera, 0.0)
        return Image.fromarray(as_pixels(renderer(self.rig.neutral(), _CHART_SIDE, "chart", supersample=2).image)[0])


def jpeg(picture: Image.Image) -> bytes:
    picture.save(encoded := io.BytesIO(), "JPEG", quality=95, subsampling=0)
    return encoded.getvalue()
