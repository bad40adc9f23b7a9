"""What an imported rig remembers of the studio's own file, so that characters can be written back into it."""

from dataclasses import dataclass
from functools import cached_property

from torch import Tensor

from playerface.rig.document.document import Document
from playerface.rig.document.reading import blaming, parse_document
from playerface.rig.record import TensorRecord


@dataclass(eq=False, repr=False)
class Source(TensorRecord):
    glb: Tensor  # the whole model, decoded
    slider_file: Tensor  # UTF-8
    landmarks: Tensor  # [68, 2] as they were given to the rigging
    to_head: Tensor  # [3, 4] from the model's world to the rig's
    follows: Tensor  # for each vertex of the shown primitives, the rig's vertex that it moves with, or -1
    dyed: Tensor  # [M]: the materials that take the player's colours
    encoded_masks: Tensor  # PNG: for each of those a row of five masks, in the layout of its own texture
    pigments: Tensor  # [5, 3]: the colours that the textures were painted in
    chart_materials: Tensor  # [C]: the rig's texture is made of rectangles cut from theirs
    charts: Tensor  # [C, 2, 2, 2]: the top left and bottom right UVs of each, in that texture and in the rig's

    @cached_property
    def document(self) -> Document:
        with blaming("the rig's model"):
            return parse_document(self.glb.cpu().numpy().tobytes())
