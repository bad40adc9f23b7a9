"""The character's triangles and how they deform."""

from dataclasses import dataclass
from enum import IntEnum

from torch import Tensor

from playerface.rig.record import TensorRecord


class Piece(IntEnum):
    SKIN = 0  # and all that moves as skin does: the scalp's hair, the lining of the mouth, clothes
    EYE = 1
    LASHES = 2
    TEETH = 3
    TONGUE = 4
    HAIR = 5  # a hairstyle's own locks


@dataclass(eq=False, repr=False)
class Mesh(TensorRecord):
    """Metres. x points to the character's left, y up and z out of the face."""

    rest: Tensor  # [V, 3]
    triangles: Tensor  # [T, 3], anticlockwise from outside
    pieces: Tensor  # [V], each a Piece
    blendshapes: Tensor  # [expressions, V, 3], added before skinning (Eq. 14)
    joints: Tensor  # [V, 4]
    weights: Tensor  # [V, 4], summing to 1
