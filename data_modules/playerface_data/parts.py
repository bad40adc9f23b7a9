"""Face part labels. Left and right are the subject's."""

from enum import IntEnum

import numpy as np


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

# MIRRORED[label] is the label in a mirror image.
MIRRORED = np.arange(256, dtype=np.uint8)
for _right, _left in ((Part.RIGHT_BROW, Part.LEFT_BROW), (Part.RIGHT_EYE, Part.LEFT_EYE)):
    MIRRORED[_right], MIRRORED[_left] = _left, _right
