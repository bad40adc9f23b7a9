"""A character's colours and skin, put into the studio's own textures."""

import cv2
import numpy as np
import torch
from torch import Tensor

from playerface.rig.document.document import Document
from playerface.rig.document.materials import base_colour, set_base_colour
from playerface.rig.params import COLOUR_NAMES, HAIR, IRIS
from playerface.rig.source import Source
from playerface.rig.surface import EXPOSURE, Surface, decode_picture

_MASK_SIDE = 1024
_MOST_DETAIL = 2.0


def detail_of(picture: np.ndarray, shares: np.ndarray, pigments: np.ndarray) -> np.ndarray:
    """What is left of RGB bytes once the [5, 3] colours that they were painted in are divided out."""
    detail = np.minimum(picture / (255 * _mixed(shares, pigments)), _MOST_DETAIL)
    # The faint tints in dark hair would become stripes in fair hair, and likewise in an iris.
    grey = detail @ np.full((3, 1), 1 / 3, np.float32)
    return detail + 0.8 * (shares[..., HAIR, None] + shares[..., IRIS, None]) * (grey - detail)


def cut_out(picture: np.ndarray, window: np.ndarray, size: tuple[int, int], smooth: bool = True) -> np.ndarray:
    """The rectangle between two UVs of a repeating picture, at a width and height."""
    (width, height), extent = size, np.array(picture.shape[1::-1])
    step = (window[1] - window[0]) * extent / size
    finer = int(np.clip(step.max(), 1, 4)) if smooth else 1
    matrix = np.c_[np.diag(step / finer), window[0] * extent + step / finer / 2 - 0.5]
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    cut = cv2.warpAffine(picture, matrix, (finer * width, finer * height), flags=flags, borderMode=cv2.BORDER_WRAP)
    return cv2.resize(cut, size, interpolation=cv2.INTER_AREA) if finer > 1 else cut


def encode_masks(masks: list[np.ndarray]) -> Tensor:
    rows = [np.hstack([*cv2.resize(one, (_MASK_SIDE,) * 2).transpose(2, 0, 1)]) for one in masks]
    stacked = np.rint(255 * np.vstack(rows or [np.zeros((1, 1))])).astype(np.uint8)
    return torch.from_numpy(cv2.imencode(".png", stacked)[1].ravel())


def repaint(document: Document, source: Source, surface: Surface, colours: Tensor) -> None:
    """`colours` is [1, 5, 3]; `surface` may have been dressed in a photo's skin."""
    pigments, masks = EXPOSURE * surface.pigments(colours)[0].T.cpu().numpy(), decode_picture(source.encoded_masks)
    photo = _photo_skin(surface, colours)
    for row, material in enumerate(source.dyed.tolist()):
        rgba = base_colour(document, material).copy()
        planes = np.split(masks[row * _MASK_SIDE : (row + 1) * _MASK_SIDE], len(COLOUR_NAMES), 1)
        shares = np.dstack([cv2.resize(plane, rgba.shape[1::-1]) for plane in planes]) / np.float32(255)
        painted = _mixed(shares, pigments) * detail_of(rgba[..., :3], shares, source.pigments.cpu().numpy())
        if photo is not None:
            for chart in source.charts[source.chart_materials == material].cpu().numpy():
                _lay_over(painted, photo, *chart)
        rgba[..., :3] = np.rint(255 * painted.clip(0, 1))
        set_base_colour(document, material, rgba)


def _mixed(shares: np.ndarray, pigments: np.ndarray) -> np.ndarray:
    return (1 + shares @ (pigments.astype(np.float32) - 1)).clip(1e-3)


def _photo_skin(surface: Surface, colours: Tensor) -> np.ndarray | None:
    """RGBA in the rig's layout: the texels that differ from those of the rig's file."""
    changed = (surface.texels != surface.stored_texels()).any(-1).astype(np.float32)
    if not changed.any():
        return None
    albedo, _ = surface.dye(surface.layers()[None], colours)
    return np.dstack([EXPOSURE * albedo[0].permute(1, 2, 0).cpu().numpy(), cv2.blur(changed, (5, 5))])


def _lay_over(painted: np.ndarray, photo: np.ndarray, own: np.ndarray, in_rig: np.ndarray) -> None:
    extent = np.array(painted.shape[1::-1])
    (left, top), (right, bottom) = corners = np.rint(own * extent).astype(int)
    if not 0 < min(right - left, bottom - top) <= max(right - left, bottom - top) <= 2 * extent.max():
        return
    window = in_rig[0] + (corners / extent - own[0]) / (own[1] - own[0]) * (in_rig[1] - in_rig[0])
    cut = cut_out(photo, window, (right - left, bottom - top))
    place = np.ix_(np.arange(top, bottom) % extent[1], np.arange(left, right) % extent[0])
    painted[place] += cut[..., 3:] * (cut[..., :3] - painted[place])
