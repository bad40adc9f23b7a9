"""The locks' texture. Strands run down it, and it brightens as they go, so a vertex's v is its baked light."""

import numpy as np
from scipy.ndimage import gaussian_filter

from playerface.rig.params import HAIR
from playerface.rig.surface import DETAIL, GLOSS, quantised
from playerface.rigging.default.hairstyles.locks import SWATCHES
from playerface.rigging.head import Floats, smoothstep

_WIDTH, _HEIGHT, _GUTTER = 760, 120, 8
_BRIGHTEST = 1.7
LEVELS_PER_TONE = 115.0  # as in the head's own hair


def strand_tones(random: np.random.Generator) -> Floats:
    def streaks(width: float, length: float) -> Floats:
        noise = gaussian_filter(random.normal(size=(_HEIGHT, _WIDTH)), (length, width), mode="wrap")
        return noise / noise.std()

    light = np.clip((np.arange(_HEIGHT)[:, None] + 0.5 - _GUTTER) / (_HEIGHT - 2 * _GUTTER), 0, 1) * _BRIGHTEST
    glints = smoothstep(1.0, 1.5, light) * streaks(0.9, 14)
    return light * (1 + 0.12 * streaks(0.9, 40) + 0.075 * streaks(2.6, 40) + 0.07 * glints)


def strand_uv(across: Floats, tone: Floats, side: int) -> Floats:
    """In a texture of `side` texels that has the strands in its bottom right corner."""
    place = np.stack([across / SWATCHES, np.clip(tone / _BRIGHTEST, 0, 1)], -1)
    size = np.array([_WIDTH, _HEIGHT])
    return (side - size + _GUTTER + place * (size - 2 * _GUTTER)) / side


def tone_texels() -> np.ndarray:
    """[256, 9]. Light that has passed through hair is warm; a highlight is a little white, so it shows on black."""
    tone = np.arange(256)[:, None] / LEVELS_PER_TONE
    layers = np.zeros((256, DETAIL.stop))
    layers[:, HAIR : HAIR + 1] = 1 - 0.085 * smoothstep(0.7, 1.7, tone)
    layers[:, GLOSS] = np.minimum(0.24 * tone**2, 0.42)
    layers[:, DETAIL] = 2 * LEVELS_PER_TONE / 255 * tone ** np.where(tone < 1, (0.96, 1.0, 1.03), (0.55, 0.62, 0.75))
    return quantised(layers)
