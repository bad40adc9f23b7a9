"""One texture for the bust, packed from the rectangles that it uses of the model's."""

from typing import NamedTuple

import cv2
import numpy as np
import torch

from playerface.rig.mesh import Piece
from playerface.rig.source_paint import cut_out, detail_of
from playerface.rig.surface import DETAIL, GLOSS, MASKS, Surface, painted_surface
from playerface.rigging.head import Floats, Ints
from playerface.rigging.studio.bust import Bust
from playerface.rigging.studio.masks import Masks
from playerface.rigging.studio.model import Model
from playerface_data.parts import Part

_SIDE, _MARGIN, _GRID = 1024, 4, 256
_MOST_CHARTS = 200  # of one piece in one material; beyond that they stay together
_ASIDE, _LARGEST_ASIDE = 0.5, 0.2  # away from the face: the share of its sharpness, and the most metres at that
_GLOSS = {Part.RIGHT_EYE: 0.8, Part.LEFT_EYE: 0.8, Part.UPPER_LIP: 0.25, Part.LOWER_LIP: 0.3, Part.CLOTH: 0.02}
_SKIN_GLOSS = 0.12


class Atlas(NamedTuple):
    surface: Surface
    materials: Ints  # [C]
    charts: Floats  # [C, 2, 2, 2], as in Source


def pack_atlas(model: Model, bust: Bust, masks: dict[int, Masks], pigments: Floats) -> Atlas:
    groups = _charts(model, bust)
    sources = np.array(
        [(model.uv[one].min((0, 1)), model.uv[one].max((0, 1))) for one in (bust.corners[g] for g in groups)]
    )
    sources += np.array([-1, 1])[:, None] / 4096
    targets = _shelve(np.array([_wanted_size(model, bust, group) for group in groups]))
    materials = model.materials[bust.corners[[group[0] for group in groups], 0]]

    layers, labels = np.zeros((_SIDE, _SIDE, DETAIL.stop), np.float32), np.zeros((_SIDE, _SIDE), np.uint8)
    uv, uv_triangles, count = [], np.zeros(bust.corners.shape, np.int32), 0
    for group, material, source, target in zip(groups, materials, sources, targets, strict=True):
        (left, top), (right, bottom) = target + np.array([-_MARGIN, _MARGIN])[:, None]
        scale = np.diff(source, axis=0) / np.diff(target, axis=0)
        window, size = source + np.array([-_MARGIN, _MARGIN])[:, None] * scale, (right - left, bottom - top)
        place = slice(top, bottom), slice(left, right)
        shares = layers[*place, MASKS] = cut_out(masks[material].shares, window, size)
        layers[*place, DETAIL] = detail_of(cut_out(model.pictures[material], window, size)[..., :3], shares, pigments)
        labels[place] = cut_out(masks[material].labels, window, size, smooth=False)
        used, indices = np.unique(bust.corners[group], return_inverse=True)
        uv.append((target[0] + (model.uv[used] - source[0]) / scale) / _SIDE)
        uv_triangles[group], count = indices + count, count + len(used)
    layers[..., GLOSS] = np.array([_GLOSS.get(part, _SKIN_GLOSS) for part in Part])[labels, None]
    uv_tensors = torch.from_numpy(np.concatenate(uv)).float(), torch.from_numpy(uv_triangles)
    return Atlas(painted_surface(*uv_tensors, layers, labels), materials, np.stack([sources, targets / _SIDE], 1))


def _charts(model: Model, bust: Bust) -> list[Ints]:
    """Triangles of one piece that touch in one texture."""
    kinds = np.c_[model.materials, bust.pieces][bust.corners[:, 0]]
    groups = []
    for kind in np.unique(kinds, axis=0):
        own = np.flatnonzero((kinds == kind).all(1))
        uv = model.uv[bust.corners[own]]
        cells = ((uv - uv.min((0, 1))) / max(np.ptp(uv), 1) * (_GRID - 1)).astype(np.int32)
        edges = cv2.polylines(np.zeros((_GRID, _GRID), np.uint8), [*cells], True, 1)
        count, islands = cv2.connectedComponents(edges)
        island = islands[cells[:, 0, 1], cells[:, 0, 0]] * (count <= _MOST_CHARTS)
        groups += [own[island == one] for one in np.unique(island)]
    return groups


def _wanted_size(model: Model, bust: Bust, group: Ints) -> Floats:
    """Width and height in metres of surface."""
    points, uv = model.vertices[bust.corners[group]], model.uv[bust.corners[group]]
    area = np.linalg.norm(np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]), axis=1).sum()
    size = np.ptp(uv, axis=(0, 1)) * np.sqrt(area / max(np.abs(np.linalg.det(uv[:, 1:] - uv[:, :1])).sum(), 1e-9))
    piece = bust.pieces[bust.corners[group[0], 0]]
    on_face = piece == Piece.SKIN and (np.linalg.norm(points - (0, -0.02, 0.03), axis=-1) < 0.035).any()
    if on_face or piece == Piece.EYE:
        return size.clip(0, 1)
    return _ASIDE * size * min(1, _LARGEST_ASIDE / _ASIDE / max(size.max(), 1e-9))


def _shelve(sizes: Floats) -> Ints:
    """[C, 2, 2] corners in texels, at about the largest common scale that fits."""
    for scale in _SIDE / max(sizes.max(), 1e-9) * 0.97 ** np.arange(300):
        padded, corners = np.ceil(sizes * scale).clip(2).astype(int) + 2 * _MARGIN, np.zeros(sizes.shape, int)
        skyline = np.zeros(_SIDE, int)
        for chart in np.argsort(-padded[:, 1], kind="stable") if padded.max() <= _SIDE else ():
            width, height = padded[chart]
            lefts = np.flatnonzero(np.diff(skyline[: _SIDE - width + 1], prepend=-1))
            top, left = min((skyline[left : left + width].max(), left) for left in lefts)
            corners[chart], skyline[left : left + width] = (left, top), top + height
            if top + height > _SIDE:
                break
        if 0 < skyline.max() <= _SIDE:
            return np.stack([corners + _MARGIN, corners + padded - _MARGIN], 1)
    raise ValueError("its head has too many separate textures")
