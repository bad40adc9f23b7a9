"""The photo's own skin as a texture, without its light, hair, glasses or smile."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from playerface.character.frontal import Frontaliser
from playerface.perception.layers import resize
from playerface.rig import CharacterRenderer, FaceParams
from playerface.rig.params import SKIN
from playerface_data.landmarks import LEFT_EYE, RIGHT_EYE
from playerface_data.neutral_pool import measure_cues
from playerface_data.parts import Part

SIZE = 512  # of the aligned frame
_TEXTURE_SIDE = 1024
_LIPS, _EYES = (Part.UPPER_LIP, Part.LOWER_LIP), (Part.RIGHT_EYE, Part.LEFT_EYE)
_BROWS = (Part.RIGHT_BROW, Part.LEFT_BROW)
_SKIN = (Part.SKIN, Part.NOSE)
# Logarithms of colour, beside the skin around.
_BRIGHTEST, _STRAY_HAIR, _SOFT_LIGHT, _MOST_HUE = 0.1, -0.14, 0.085, 0.045
_SHADOW_HUE = (0.1, -0.02, -0.08)


class SkinPainter:
    """Lengths are millimetres on a head whose eyes are 62 apart."""

    def __init__(self, renderer: CharacterRenderer) -> None:
        self.renderer, rig = renderer, renderer.rig
        self.frontaliser = Frontaliser(renderer, SIZE, _TEXTURE_SIDE)
        rest = rig.neutral()
        self.points = SIZE * renderer.landmarks(rest)[0].numpy()
        self.millimetre = float(self.points[LEFT_EYE, 0].mean() - self.points[RIGHT_EYE, 0].mean()) / 62
        drawer = renderer.drawer
        self.parts = drawer.read(drawer.labels, rig.mesh.rest[None], self.frontaliser.camera, SIZE)[0]
        labels = torch.from_numpy(cv2.resize(rig.surface.label_texels, (_TEXTURE_SIDE,) * 2, interpolation=0))
        self.paintable = _among(labels, *_SKIN, *_BROWS, *_LIPS) * _ramp(0.15, 0.5, self.frontaliser.texels.facing)

    @torch.no_grad()
    def __call__(
        self, posed: FaceParams, photo: Tensor, landmarks: Tensor, logits: Tensor, glasses: bool
    ) -> NDArray[np.uint8]:
        """RGBA for `dressed`, from one aligned [3, SIZE, SIZE] photo, its landmarks and its parts' logits."""
        in_render = self.frontaliser.in_render(posed)
        in_photo = self.frontaliser.in_photo(in_render, posed, landmarks)
        seen, drawn = _log(in_photo.sample(photo)), _log(in_render.sample(self.renderer(posed, SIZE).image[0]))
        parts = in_photo.sample(resize(logits[None].float(), SIZE // 2, SIZE // 2)[0]).max(0).indices
        creases = self._creases(landmarks)
        usable = self._usable(parts, in_photo.facing, creases)
        if glasses:
            usable *= self._clear_of_glasses()

        # Broad changes of colour are the photo's light, so they are replaced by the character's own.
        bare = usable * _among(parts, *_SKIN) * _among(self.parts, *_SKIN)
        change = seen - drawn
        change -= self._around(change, bare, 13)
        # A narrower shadow lies on one side only, where a feature of the face lies on both.
        both = bare * bare.flip(1)
        lopsided = self._around(change - change.flip(2), both, 2.2) * _ramp(0, 0.4, self._blur(both, 2.2))
        change -= lopsided * (0.5 - 0.2 * (8 * lopsided.mean(0)).tanh())
        # What is left on plain skin shows how harsh the light was; the harsher, the less of the photo is used.
        plain = bare * (1 - self._features()) * (1 - creases)
        harshness = (self._around(change, bare, 1.2).mean(0).square() * plain).sum().div(plain.sum() + 1).sqrt()
        change *= (_SOFT_LIGHT / harshness).clamp(max=1) ** 1.5
        change = self._without_strays(change).lerp(change.clamp(-0.03, 0.03), creases)

        # What is hidden on one side of the face is taken from the other.
        borrowed = (usable.flip(1) - usable).relu()
        change = (usable * change + borrowed * change.flip(2)) / (usable + borrowed).clamp_min(1e-3)
        cover = _ramp(0.45, 1.0, self._blur(usable + borrowed, 2.0)) * (usable + borrowed)
        detail = self._in_skin_tones(change, _log(self._own_detail(posed))).exp()
        *colour, alpha = self.frontaliser.texels.sample(torch.cat([detail / 2, cover * self._outline()[None]]))
        alpha = alpha * self.paintable
        rgba = torch.stack([*(channel.where(alpha > 0, 0.5) for channel in colour), alpha], -1)
        return (rgba.clamp(0, 1) * 255).round().byte().numpy()

    def _own_detail(self, params: FaceParams) -> Tensor:
        """[3, SIZE, SIZE]: the character's unlit colour over that of its skin."""
        drawer, rig = self.renderer.drawer, self.renderer.rig
        albedo, _ = drawer.paint(self.frontaliser.front, params.colours, params.traits)
        return albedo[0] / rig.surface.pigments(params.colours)[0, :, SKIN, None, None].clamp_min(0.02)

    def _usable(self, parts: Tensor, facing: Tensor, creases: Tensor) -> Tensor:
        face = _among(parts, *_SKIN, *_BROWS, *_LIPS, *_EYES, Part.MOUTH)
        usable = _ramp(0.75, 0.98, self._blur(face, 2.2)) * _ramp(0.2, 0.45, self._blur(facing, 1)) * (facing > 0)
        # The character keeps its own eyes and the line of its lips, which would otherwise show white or teeth.
        eyes = _among(self.parts, *_EYES).maximum(_among(parts, *_EYES))
        slit = self._strokes([self.points[[48, 60, 61, 62, 63, 64, 54]]], 2.4).maximum(_among(parts, Part.MOUTH))
        lips = self._blur(_among(self.parts, *_LIPS), 1.2) * creases.max()
        return usable * _ramp(0.3, 0.04, self._blur(eyes.maximum(slit), 0.9)) * _ramp(0.5, 0.1, lips)

    def _clear_of_glasses(self) -> Tensor:
        """The parser overlooks thin frames, so all that glasses could cover is left out."""
        eye = self.points[LEFT_EYE].mean(0)
        lens = self._strokes(
            [eye + self.millimetre * np.array([(-31, -20), (50, -20), (45, 26), (-12, 26), (-31, 6)])], 6, True
        )
        return _ramp(0.5, 0.05, self._blur(lens.maximum(lens.flip(1)), 2))

    def _creases(self, landmarks: Tensor) -> Tensor:
        """Where a smile folds the skin, times how broad this one is."""
        cues, points = measure_cues(landmarks[None].numpy()), self.points
        smile = np.clip((cues.smile[0] - 0.03) / 0.17 + 12 * max(cues.lip_gap[0] - 0.03, 0), 0, 1)
        folds = points[[35, 54, 54, 55]] + self.millimetre * np.array([(13, -5), (12, -10), (10, 4), (12, 17)])
        beside_eye = points[[47, 45, 45]] + self.millimetre * np.array([(2, 13), (9, 10), (13, -1)])
        zone = self._strokes([folds], 17).maximum(0.7 * self._strokes([beside_eye], 11))
        return float(smile) * self._blur(zone.maximum(zone.flip(1)), 2.5)

    def _features(self) -> Tensor:
        """Where a face may have dark lines of its own: the brows and eyes, the nose, the mouth and a beard."""
        points = self.points
        eyes, nose = (
            self._strokes([points[np.r_[17:27, 46, 41]]], 13, fill=True),
            self._strokes([points[27:36]], 12, True),
        )
        beard = _ramp(points[33, 1] - 6 * self.millimetre, points[33, 1], torch.arange(SIZE))[:, None]
        return self._blur(eyes.maximum(nose), 2).maximum(beard)

    def _without_strays(self, change: Tensor) -> Tensor:
        """Single hairs over the forehead and the cheeks are too thin for the parser."""
        stray = _ramp(_STRAY_HAIR / 2, 1.5 * _STRAY_HAIR, change.mean(0)) * (1 - self._features())
        return change * (1 - _ramp(0, 0.5, self._blur(stray, 1)))

    def _in_skin_tones(self, change: Tensor, own: Tensor) -> Tensor:
        """Without shine, and with little of the photo's hues, which coloured light and shadows falsify."""
        level = (own + change).mean(0)
        level = level.where(level < 0, _BRIGHTEST * (level / _BRIGHTEST).tanh())
        hue = _MOST_HUE * (0.6 * (own + change - (own + change).mean(0)) / _MOST_HUE).tanh()
        hue -= level.clamp(-0.7, 0) * torch.tensor(_SHADOW_HUE)[:, None, None]
        return level + hue.lerp(own - own.mean(0), 0.85 * self._blur(_among(self.parts, *_LIPS), 0.7))

    def _outline(self) -> Tensor:
        """Fades out towards the hairline, the ears and the neck."""
        face = _among(self.parts, *_SKIN, *_BROWS, *_LIPS, *_EYES, Part.MOUTH)
        return _ramp(0.6, 0.97, self._blur(face, 6))

    def _strokes(self, paths: list[np.ndarray], width: float, fill: bool = False) -> Tensor:
        picture, pixels = np.zeros((SIZE, SIZE), np.float32), [path.round().astype(np.int32) for path in paths]
        cv2.polylines(picture, pixels, False, 1.0, round(width * self.millimetre))
        if fill:
            cv2.fillConvexPoly(picture, cv2.convexHull(np.concatenate(pixels)), 1.0)
        return torch.from_numpy(picture)

    def _around(self, values: Tensor, weights: Tensor, radius: float) -> Tensor:
        """The weighted mean near each pixel; far from any weight, that of the whole face."""
        overall = (values * weights).sum((1, 2), keepdim=True) / weights.sum().clamp_min(1)
        near = torch.stack([self._blur(channel * weights, radius) for channel in values])
        return (near + 0.01 * overall) / (self._blur(weights, radius) + 0.01)

    def _blur(self, picture: Tensor, radius: float) -> Tensor:
        return torch.from_numpy(cv2.GaussianBlur(picture.contiguous().numpy(), (0, 0), radius * self.millimetre))


def _among(labels: Tensor, *parts: Part) -> Tensor:
    return torch.isin(labels, torch.tensor(parts)).float()


def _ramp(start: float, end: float, values: Tensor) -> Tensor:
    return ((values - start) / (end - start)).clamp(0, 1)


def _log(picture: Tensor) -> Tensor:
    return picture.clamp_min(0.03).log()
