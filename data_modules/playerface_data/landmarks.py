"""The 68 landmarks in dlib's (iBUG) order, and the frame that every face is aligned to.

Points are (x, y) as fractions of the picture: (0, 0) is the top left corner of the top left pixel, (1, 1) the
bottom right corner of the last. Left and right are the subject's, so the right eye is on the picture's left.
"""

import numpy as np
from numpy.typing import NDArray

COUNT = 68
JAW = slice(0, 17)
RIGHT_BROW = slice(17, 22)
LEFT_BROW = slice(22, 27)
NOSE = slice(27, 36)
RIGHT_EYE = slice(36, 42)
LEFT_EYE = slice(42, 48)
EYES_NOSE_MOUTH = slice(27, 68)
OUTER_EYE_CORNERS = (36, 45)
MOUTH_CORNERS = (48, 54)
NOSE_TIP = 30

# MIRRORED[i] is the landmark that takes i's place in a mirror image.
MIRRORED = np.r_[16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
                 54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1]  # fmt: skip

# The aligned frame is ArcFace's 112 px crop with a margin that takes in the scalp, the ears and an open jaw.
ARCFACE_SIZE = 112
ARCFACE_MARGIN = 16
FRAME_SIZE = ARCFACE_SIZE + 2 * ARCFACE_MARGIN
_ARCFACE_PIXELS = np.array(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
)
TEMPLATE = ((_ARCFACE_PIXELS + 0.5 + ARCFACE_MARGIN) / FRAME_SIZE).astype(np.float32)


def five_points(landmarks: NDArray[np.float32]) -> NDArray[np.float32]:
    """[..., 68, 2] to TEMPLATE's [..., 5, 2]: eye centres, nose tip, mouth corners."""
    eyes = [landmarks[..., eye, :].mean(-2) for eye in (RIGHT_EYE, LEFT_EYE)]
    return np.stack([*eyes, *(landmarks[..., point, :] for point in (NOSE_TIP, *MOUTH_CORNERS))], axis=-2)
