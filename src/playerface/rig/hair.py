"""Hairstyles: each changes the scalp's shape and paint, and adds locks of its own."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from playerface.rig.mesh import Mesh
from playerface.rig.record import TensorRecord
from playerface.rig.surface import Surface


class Dressed(NamedTuple):
    mesh: Mesh  # the head's vertices, in their order, and then the hair's
    surface: Surface
    follows: Tensor  # [vertices of `mesh`]: the head's vertex that each moves with


@dataclass(eq=False, repr=False)
class Hairstyles(TensorRecord):
    def dress(self, style: int, mesh: Mesh, surface: Surface) -> Dressed:
        return Dressed(mesh, surface, torch.arange(len(mesh.rest)))
