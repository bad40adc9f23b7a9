"""A character's colours and skin, put into the studio's own textures."""

import cv2
import numpy as np
import torch
from torch import Tensor

from playerface.rig.document.document import Document
from playerface.rig.document.materials import base_colour, set_base_colour
from playerface.rig.params import COLOUR_NAMES, HAIR, IRIS, LIPS, SKIN, FaceParams
from playerface.rig.rig import Rig
from playerface.rig.source import Source
from playerface.rig.surface import EXPOSURE, decode_picture

_MASK_SIDE = 1024
_MOST_DETAIL, _PALE = 2.0, 0.8


def detail_of(picture: np.ndarray, shares: np.ndarray, pigments: np.ndarray) -> np.ndarray:
    """What is left of RGB bytes once the [5, 3] colours that they were painted in are divided out."""
    detail = np.minimum(picture / (255 * _mixed(shares, pigments)), _MOST_DETAIL)
    # Dark skin is painted with highlights that would be blotches on pale skin.
    softening = np.float32(np.clip(1 - pigments[SKIN].mean() / _PALE, 0, 0.62))
    detail += softening * (shares[..., SKIN, None] + shares[..., LIPS, None]) * (1 - detail)
    # The faint tints in dark hair would become stripes in fair hair, and likewise in an iris.
    grey = detail @ np.full((3, 1), 1 / 3, np.float32)
    return detail + (0.8 * shares[..., HAIR, None] + shares[..., IRIS, None]) * (grey - detail)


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


def repaint(document: Document, source: Source, rig: Rig, params: FaceParams) -> None:
    pigments = EXPOSURE * rig.surface.pigments(params.colours)[0].T.numpy()
    masks, overlay = decode_picture(source.encoded_masks), _overlay(rig, params)
    if overlay is None and np.allclose(pigments, source.pigments.cpu(), atol=0.002):
        return
    for row, material in enumerate(source.dyed.tolist()):
        rgba = base_colour(document, material).copy()
        planes = np.split(masks[row * _MASK_SIDE : (row + 1) * _MASK_SIDE], len(COLOUR_NAMES), 1)
        shares = np.dstack([cv2.resize(plane, rgba.shape[1::-1]) for plane in planes]) / np.float32(255)
        painted = _mixed(shares, pigments) * detail_of(rgba[..., :3], shares, source.pigments.cpu().numpy())
        if overlay is not None:
            for chart in source.charts[source.chart_materials == material].cpu().numpy():
                _lay_over(painted, overlay, *chart)
        rgba[..., :3] = np.rint(255 * painted.clip(0, 1))
        set_base_colour(document, material, rgba)


def _mixed(shares: np.ndarray, pigments: np.ndarray) -> np.ndarray:
    return (1 + shares @ (pigments.astype(np.float32) - 1)).clip(1e-3)


def _overlay(rig: Rig, params: FaceParams) -> np.ndarray | None:
    """A factor and a term for RGB, in the rig's layout: a photo's skin if it is dressed in one, and traits' marks."""
    surface, traits = rig.surface, rig.traits
    changed = (surface.texels != surface.stored_texels()).any(-1).astype(np.float32)
    if not changed.any() and not params.traits[:, traits.marking].any():
        return None
    albedo, _ = surface.dye(surface.layers()[None], params.colours)
    marked = albedo.clone()
    if len(traits.marking):
        window, pigments = (..., *traits.window_in(albedo.shape[-1])), surface.pigments(params.colours)
        marked[window] = traits.mark(albedo[window], traits.marks()[None], params.traits, pigments)
    cover = torch.from_numpy(cv2.blur(changed, (5, 5)))
    factor = (1 - cover) * (marked + 0.01) / (albedo + 0.01)
    return torch.cat([factor, cover * EXPOSURE * marked], 1)[0].permute(1, 2, 0).contiguous().numpy()


def _lay_over(painted: np.ndarray, overlay: np.ndarray, own: np.ndarray, in_rig: np.ndarray) -> None:
    extent = np.array(painted.shape[1::-1])
    (left, top), (right, bottom) = corners = np.rint(own * extent).astype(int)
    if not 0 < min(right - left, bottom - top) <= max(right - left, bottom - top) <= 2 * extent.max():
        return
    window = in_rig[0] + (corners / extent - own[0]) / (own[1] - own[0]) * (in_rig[1] - in_rig[0])
    cut = cut_out(overlay, window, (right - left, bottom - top))
    place = np.ix_(np.arange(top, bottom) % extent[1], np.arange(left, right) % extent[0])
    painted[place] = painted[place] * cut[..., :3] + cut[..., 3:]
