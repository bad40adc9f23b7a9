"""Face part labels. Left and right are the subject's."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Part(IntEnum):
    BACKGROUND = 0
    SKIN = 1
    RIGHT_BROW = 2
    LEFT_BROW = 3
    RIGHT_EYE = 4
    LEFT_EYE = 5
    NOSE = 6
    UPPER_LIP = 7
    MOUTH = 8  # all that shows between the lips
    LOWER_LIP = 9
    HAIR = 10
    EAR = 11
    NECK = 12
    GLASSES = 13
    HAT = 14
    CLOTH = 15


UNLABELLED = 255

_PAIRS = ((Part.RIGHT_BROW, Part.LEFT_BROW), (Part.RIGHT_EYE, Part.LEFT_EYE))

# MIRRORED[label] is the label in a mirror image.
MIRRORED = np.arange(256, dtype=np.uint8)
for _right, _left in _PAIRS:
    MIRRORED[_right], MIRRORED[_left] = _left, _right


def with_sides_by_position(parts: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Names each brow and eye of an aligned face by its side of the frame: data sets disagree on whose left it is."""
    on_picture_left = np.arange(parts.shape[1]) < parts.shape[1] / 2
    for right, left in _PAIRS:
        parts = np.where(np.isin(parts, (right, left)), np.where(on_picture_left, right, left).astype(np.uint8), parts)
    return parts
