"""Table 3's 22 expressions, as sums of ARKit's shapes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playerface.rigging.head import Floats


class Expression(NamedTuple):
    name: str
    arkit_shapes: tuple[str, ...]
    strength: float = 1.0


def _both(shape: str) -> tuple[str, str]:
    return f"{shape}Left", f"{shape}Right"


EXPRESSIONS = (
    Expression("eye_close", _both("eyeBlink")),
    Expression("upper_lid_raise", _both("eyeWide")),
    Expression("lid_tighten", _both("eyeSquint")),
    Expression("inner_brow_raise", ("browInnerUp",)),
    Expression("left_outer_brow_raise", ("browOuterUpLeft",)),
    Expression("right_outer_brow_raise", ("browOuterUpRight",)),
    Expression("brow_lower", _both("browDown")),
    Expression("jaw_open", ("jawOpen",), 0.75),
    Expression("nose_wrinkle", _both("noseSneer")),
    Expression("upper_lip_raise", _both("mouthUpperUp")),
    Expression("lower_lip_down", _both("mouthLowerDown")),
    Expression("lip_corner_pull", _both("mouthSmile")),
    Expression("left_mouth_press", ("mouthPressLeft",)),
    Expression("right_mouth_press", ("mouthPressRight",)),
    Expression("lip_pucker", ("mouthPucker",)),
    Expression("lip_stretch", _both("mouthStretch")),
    Expression("upper_lip_close", ("mouthRollUpper",)),
    Expression("lower_lip_close", ("mouthRollLower",)),
    Expression("puff", ("cheekPuff",)),
    Expression("lip_corner_depress", _both("mouthFrown")),
    Expression("jaw_left", ("jawLeft",)),
    Expression("jaw_right", ("jawRight",)),
)
EXPRESSION_NAMES = tuple(expression.name for expression in EXPRESSIONS)
EYE_CLOSE = EXPRESSION_NAMES.index("eye_close")
JAW_OPEN = EXPRESSION_NAMES.index("jaw_open")


def from_arkit(offsets_of: Callable[[str], Floats]) -> Floats:
    """[22, V, 3], given the [V, 3] offsets of each ARKit shape by its name."""
    return np.stack([row.strength * np.sum([offsets_of(name) for name in row.arkit_shapes], 0) for row in EXPRESSIONS])
