"""Skin away from the face, which must take the player's colour too, told from clothes."""

import numpy as np

from playerface.rigging.head import Bools, Floats, Ints, smoothstep

_TRUNK_HALF_WIDTH, _CHEST, _SHOE_HEIGHT = 0.06, -0.45, 0.06
_SAME_SKIN = 0.1  # between hues
_SMOOTH = 0.015
_LEAST_HAIR_CONTRAST = 0.3  # in logarithms of colour


def skin_like(colours: Floats, skin: Floats) -> Floats:
    """[N] in 0..1: of the face's hue, and not much greyer or darker."""
    hues, hue = _hue(colours), _hue(skin)
    strength, own = np.linalg.norm(hues, axis=1) + 1e-6, np.linalg.norm(hue) + 1e-6
    alike = smoothstep(0.82, 0.92, hues @ hue / (strength * own)) * smoothstep(0.25, 0.45, strength / own)
    return alike * smoothstep(0.25, 0.4, colours.mean(1) / skin.mean())


def is_garment(patches: Ints, places: Floats, colours: Floats, skin: Floats, floor: float) -> Bools:
    """[N], for texels in numbered patches of skin-like colour.

    Khaki and leather look like skin, so a patch that reaches the belly, hips or soles must match the face closely.
    """
    x, y, _ = places.T
    clothed = (y < _CHEST) & (((np.abs(x) < _TRUNK_HALF_WIDTH) & (y > floor / 1.6)) | (y < floor + _SHOE_HEIGHT))
    sizes = np.bincount(patches).clip(1)
    colour = np.stack([np.bincount(patches, channel) / sizes for channel in colours.T], 1).clip(1e-3)
    unlike = np.linalg.norm(_hue(colour) - _hue(skin), axis=1) > _SAME_SKIN
    unlike |= np.abs(np.log(colour.mean(1) / skin.mean())) > 0.2
    return ((np.bincount(patches, clothed) > 0.02 * sizes) & unlike)[patches]


def is_bald(crown: Floats, grain: float, skin: Floats, wigged: bool) -> bool:
    """By the crown's colour, and how much its texels vary. A scalp is often shaded, and under a wig heavily."""
    if wigged and skin_like(crown[None], skin)[0] > 0.5:
        return True
    shaded = np.linalg.norm(_hue(crown) - _hue(skin)) < 1.5 * _SAME_SKIN and crown.mean() > 0.62 * skin.mean()
    return bool((shaded and grain < _SMOOTH) or np.linalg.norm(np.log(crown / skin)) < _LEAST_HAIR_CONTRAST)


def _hue(colours: Floats) -> Floats:
    return colours / colours.mean(-1, keepdims=True) - 1
