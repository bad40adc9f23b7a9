"""Where a model's textures show skin, lips, brows, irises and hair, judged by each texel's place and colour."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from playerface.rig.mesh import Piece
from playerface.rig.params import BROWS, COLOUR_NAMES, HAIR, IRIS, LIPS, SKIN
from playerface.rig.unwrap import at_texels
from playerface.rigging.head import Bools, Floats, Ints, smoothstep
from playerface.rigging.studio.bare_skin import is_bald, is_garment, skin_like
from playerface.rigging.studio.model import Model
from playerface_data.landmarks import JAW, LEFT_BROW, LEFT_EYE
from playerface_data.parts import Part

_SIDE = 1024
_PLAN, _PLAN_WIDTH = 600, 0.3  # outlines are drawn on this many pixels, over this many metres around the eyes
_IRIS_RADIUS = 0.0078


class Masks(NamedTuple):
    shares: Floats  # [h, w, 5], in the layout of a material's texture
    labels: NDArray[np.uint8]  # [h, w]


@dataclass(frozen=True)
class _Texels:
    """Those that triangles cover, of every material together."""

    places: Floats
    colours: Floats
    blurred: Floats
    pieces: Ints


def find_masks(
    model: Model, pieces: Ints, landmarks: Floats, chances: Floats, to_frame: Floats
) -> tuple[dict[int, Masks], Floats]:
    """For each material, and the [5, 3] colours that the parts are painted in. The last two are the parser's."""
    layouts, samples = zip(*(_sample(model, material, pieces) for material in model.pictures), strict=True)
    texels = _Texels(*map(np.concatenate, zip(*samples, strict=True)))
    shares = np.zeros((len(texels.places), len(COLOUR_NAMES)), np.float32)
    labels = np.full(len(shares), Part.CLOTH, np.uint8)
    on_head = (np.abs(texels.places[:, :2]) < _PLAN_WIDTH / 2).all(1) & (texels.pieces != Piece.HAIR)
    head = _Texels(*(values[on_head] for values in vars(texels).values()))
    parsed = cv2.resize(chances, None, fx=4, fy=4).argmax(-1)
    column, row = ((head.places[:, :2] @ to_frame[:, :2].T + to_frame[:, 2]).clip(0, 0.999) * len(parsed)).astype(int).T
    shares[on_head], labels[on_head], skin = _on_head(head, landmarks, parsed[row, column], Piece.HAIR in pieces)

    on_body = ~on_head & (texels.pieces == Piece.SKIN)
    shares[on_body, SKIN] = skin_like(texels.blurred[on_body], skin)
    ends = np.cumsum([len(sample[0]) for sample in samples])[:-1]
    for covered, own, body, (places, colours, *_) in zip(
        layouts, np.split(shares[:, SKIN], ends), np.split(on_body, ends), samples, strict=True
    ):
        patches = _patches(covered, own > 0.1)
        own[body & is_garment(patches, places, colours, skin, model.vertices[:, 1].min())] = 0
    labels[on_body & (shares[:, SKIN] > 0.5)] = Part.NECK
    shares[texels.pieces == Piece.HAIR, HAIR], labels[texels.pieces == Piece.HAIR] = 1, Part.HAIR

    masks = [_laid_out(*one) for one in zip(layouts, np.split(shares, ends), np.split(labels, ends), strict=True)]
    return dict(zip(model.pictures, masks, strict=True)), _pigments(texels.colours, shares, skin)


def _on_head(texels: _Texels, landmarks: Floats, parsed: Ints, wigged: bool) -> tuple[Floats, Ints, Floats]:
    x, y, z = texels.places.T
    colours, is_skin = texels.colours, texels.pieces == Piece.SKIN
    column, row = ((np.c_[abs(x), -y] / _PLAN_WIDTH + 0.5) * _PLAN).astype(int).clip(0, _PLAN - 1).T

    def from_outline(points: Floats, hull: bool = False) -> Floats:
        """Millimetres outside a polygon on the left half of the face, and negative within."""
        plan, pixels = np.ones((_PLAN, _PLAN), np.uint8), (points[:, :2] * (1, -1) / _PLAN_WIDTH + 0.5) * _PLAN
        cv2.fillPoly(plan, [cv2.convexHull(pixels.astype(np.int32)) if hull else pixels.astype(np.int32)], 0)
        outside, inside = (cv2.distanceTransform(one, cv2.DIST_L2, 5) for one in (plan, 1 - plan))
        return (outside - inside)[row, column] * (1000 * _PLAN_WIDTH / _PLAN)

    in_front = smoothstep(-0.065, -0.045, z) * is_skin
    face = in_front * smoothstep(
        3, -3, from_outline(np.r_[landmarks[JAW], np.add(landmarks[17:27], (0, 0.012, 0))], True)
    )
    from_lips, from_brow, from_eye = map(from_outline, (landmarks[48:60], landmarks[LEFT_BROW], landmarks[LEFT_EYE]))
    plain = (face > 0.9) & (z > -0.015) & (np.minimum(from_lips, np.minimum(from_brow, from_eye)) > 6)
    skin = _median(colours, plain & (y > landmarks[33, 1]), _median(colours, is_skin, np.full(3, 0.5)))

    shares = np.zeros((len(x), len(COLOUR_NAMES)), np.float32)
    at_mouth = is_skin * smoothstep(-0.012, -0.006, z - landmarks[54, 2])
    lips = _median(colours, (at_mouth > 0.9) & (from_lips < -1.5), skin)
    by_colour = smoothstep(3, 1, from_lips) * _towards(texels.blurred, skin, lips)
    shares[:, LIPS] = at_mouth * np.maximum(smoothstep(0.5, -2, from_lips), by_colour)

    at_brow = in_front * smoothstep(6, 3, from_brow) * smoothstep(3, 7, from_eye)
    light = colours.mean(1)
    darkest = (at_brow > 0.9) & (light <= np.quantile(light[at_brow > 0.9], 0.25) if (at_brow > 0.9).any() else False)
    shares[:, BROWS] = at_brow * _towards(colours, 0.95 * skin, _median(colours, darkest, skin))

    is_eye = texels.pieces == Piece.EYE
    is_eye = is_eye if is_eye.any() else (in_front > 0.9) & (from_eye < 0)  # painted on
    from_pupil = np.hypot(*(np.c_[abs(x), y] - landmarks[LEFT_EYE, :2].mean(0)).T)
    white = _median(light, is_eye & (z > 0) & (abs(from_pupil - 1.1 * _IRIS_RADIUS) < 0.001), np.ones(()))
    at_iris = (is_eye & (z > -0.002)) * smoothstep(1.05, 0.9, from_pupil / _IRIS_RADIUS)
    shares[:, IRIS] = at_iris * smoothstep(0.85, 0.55, light / white)

    scalp = is_skin * (1 - face) * smoothstep(-0.01, 0.01, y - np.interp(z, (-0.11, -0.07), (-0.1, -0.04)))
    crown = scalp * np.maximum(smoothstep(0.085, 0.1, y), smoothstep(-0.12, -0.14, z) * smoothstep(-0.02, 0, y))
    hair = _median(texels.blurred, crown > 0.9, skin)
    grain = _median(np.abs(light / texels.blurred.mean(1) - 1), crown > 0.9, np.zeros(()))
    if not is_bald(hair, float(grain), skin, wigged):
        dense = smoothstep(0.55, 0.85, _towards(np.log(texels.blurred), np.log(skin), np.log(hair)))
        by_colour = np.maximum(dense, _towards(colours, 0.85 * skin, hair))
        shares[:, HAIR] = np.maximum(crown, scalp * by_colour)
    shares /= shares.sum(1, keepdims=True).clip(1)
    bare = np.maximum(smoothstep(-0.01, 0.01, y - landmarks[8, 1] - 0.02).clip(face), skin_like(texels.blurred, skin))
    shares[:, SKIN] = (1 - shares.sum(1)) * bare * (is_skin & ~is_eye)

    on_left = x > 0
    choices = (
        (is_eye, np.where(on_left, Part.LEFT_EYE, Part.RIGHT_EYE)),
        (np.isin(texels.pieces, (Piece.TEETH, Piece.TONGUE)), Part.MOUTH),
        (shares[:, HAIR] > 0.5, Part.HAIR),
        (shares[:, LIPS] > 0.5, np.where(y > landmarks[[62, 66], 1].mean(), Part.UPPER_LIP, Part.LOWER_LIP)),
        (shares[:, BROWS] > 0.45, np.where(on_left, Part.LEFT_BROW, Part.RIGHT_BROW)),
        ((from_lips < 4) & (at_mouth < 0.5) & (z > -0.05), Part.MOUTH),
        ((in_front > 0.5) & (parsed == Part.NOSE), Part.NOSE),
        ((face > 0.5) | ((in_front > 0.5) & (y > 0)), Part.SKIN),
        (parsed == Part.EAR, Part.EAR),
        (bare > 0.5, np.where(y > landmarks[4, 1], np.where(z > -0.07, Part.SKIN, Part.EAR), Part.NECK)),
    )
    return shares, np.select([where for where, _ in choices], [part for _, part in choices], Part.CLOTH), skin


def _towards(colours: Floats, start: Floats, end: Floats) -> Floats:
    """0 at one colour and 1 at the other; little, if the two are alike."""
    return np.clip((colours - start) @ (end - start) / max(np.square(end - start).sum(), 0.004), 0, 1)


def _median(colours: Floats, chosen: Bools, otherwise: Floats) -> Floats:
    return np.median(colours[chosen], 0) if chosen.any() else otherwise


def _pigments(colours: Floats, shares: Floats, skin: Floats) -> Floats:
    pigments = np.tile(skin, (len(COLOUR_NAMES), 1))
    for part in (LIPS, BROWS, IRIS, HAIR):
        if len(own := colours[shares[:, part] > 0.8]):
            # Detail can at most double a pigment, so it must be light enough to reach the highlights.
            pigments[part] = own.mean(0) * max(1, np.quantile(own.mean(1), 0.97) / own.mean() / 2)
    return pigments


def _sample(model: Model, material: int, pieces: Ints) -> tuple[Bools | None, tuple[np.ndarray, ...]]:
    """Which texels are covered, and their `_Texels` fields. A material of one colour is sampled at its vertices."""
    picture = model.pictures[material][..., :3]
    triangles = model.triangles[model.materials[model.triangles[:, 0]] == material]
    values = torch.from_numpy(np.c_[model.vertices, pieces]).float()
    uv = model.uv[triangles] - np.floor(model.uv[triangles].mean(1, keepdims=True))
    flat = torch.from_numpy(uv.reshape(-1, 2)).float(), torch.arange(triangles.size).view(-1, 3)
    found, ids = at_texels(*flat, torch.from_numpy(triangles), values, _SIDE if picture.size > 3 else 1)
    sharp = cv2.resize(picture, ids.shape, interpolation=cv2.INTER_AREA).clip(2) / np.float32(255)
    covered = ids.numpy() >= 0
    if picture.size == 3 or not covered.any():
        used = np.unique(triangles)
        colours = np.tile(sharp.mean((0, 1)), (len(used), 1))
        return None, (model.vertices[used].astype(np.float32), colours, colours, pieces[used])
    samples = found.numpy()[covered]
    return covered, (samples[:, :3], sharp[covered], cv2.blur(sharp, (3, 3))[covered], samples[:, 3].round())


def _patches(covered: Bools | None, chosen: Bools) -> Ints:
    """Numbers the chosen texels by which of them touch."""
    if covered is None:
        return chosen.astype(int)
    picture = np.zeros(covered.shape, np.uint8)
    picture[covered] = chosen
    return np.asarray(cv2.connectedComponents(picture, connectivity=4)[1][covered])


def _laid_out(covered: Bools | None, shares: Floats, labels: NDArray[np.uint8]) -> Masks:
    if covered is None:
        return Masks(
            (shares.mean(0) > 0.5).astype(np.float32)[None, None],
            np.full((1, 1), np.bincount(labels).argmax(), np.uint8),
        )
    # Each gap takes the nearest covered texel, which this numbers in reading order from 1.
    _, nearest = cv2.distanceTransformWithLabels(
        (~covered).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return Masks(shares[nearest.astype(int) - 1], labels[nearest.astype(int) - 1])
