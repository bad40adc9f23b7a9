"""Hairstyles: each changes the scalp's shape and paint, and adds locks of its own."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from playerface.rig.mesh import Mesh, Piece
from playerface.rig.params import SKIN
from playerface.rig.record import TensorRecord
from playerface.rig.surface import DETAIL, GLOSS, Surface, decode_picture
from playerface_data.parts import Part

Texels = NDArray[np.uint8]

# Geometry is kept as 16-bit integers.
STEPS_PER_METRE, STEPS_PER_UV = 64_000, 2**15


class Picture(IntEnum):
    """A style's grey pictures."""

    COVER = 0  # how much of the scalp is hair
    TONE = 1  # of that hair
    SHADOW = 2  # that the style casts: small, and over the whole texture


class Dressed(NamedTuple):
    mesh: Mesh  # the head's vertices, in their order, and then the hair's
    surface: Surface
    follows: Tensor  # [vertices of `mesh`]: the head's vertex that each moves with


@dataclass(eq=False, repr=False)
class Hairstyles(TensorRecord):
    """Style 0 is the head's own hair. The S others are worn on the shaved head, and count from 0 in these fields."""

    moved: Tensor  # [M]: the head's vertices that some style moves
    offsets: Tensor  # [S, M, 3]
    grids: Tensor  # [G, 4]: a style, and the count, rows and columns of a set of its locks
    points: Tensor  # [N, 3]: the vertices of all grids, in order
    uv: Tensor  # [N, 2]
    follows: Tensor  # [N]
    # The scalp's pictures hold the texture's top rows.
    encoded_shaved: Tensor  # WebP: the detail of bare skin, above its gloss
    encoded_shaving: Tensor  # PNG: how much of that replaces the head's own paint, above its labels
    encoded_pictures: Tensor  # WebP files, end to end
    picture_sizes: Tensor  # [S, Picture]: their bytes
    encoded_strands: Tensor  # WebP: the tones that the locks' UVs point at, for the texture's bottom right corner
    tones: Tensor  # [256, 9]: the texel for each tone of hair
    shadows: Tensor  # [256, 9]: what each depth of shadow multiplies a texel by, in 255ths

    def dress(self, style: int, mesh: Mesh, surface: Surface) -> Dressed:
        own = torch.arange(len(mesh.rest), device=mesh.rest.device)
        if style == 0:
            return Dressed(mesh, surface, own)
        style -= 1
        styles, shapes = self.grids[:, 0], self.grids[:, 1:]
        chosen = styles.repeat_interleave(shapes.prod(1)) == style
        triangles = grid_triangles(shapes[styles == style].tolist()).to(mesh.triangles)
        points = self.points[chosen].to(mesh.rest) / STEPS_PER_METRE
        follows = torch.cat([own, self.follows[chosen].long()])
        scalp = mesh.rest.index_add(0, self.moved.long(), self.offsets[style].to(mesh.rest) / STEPS_PER_METRE)
        with_locks = Mesh(
            torch.cat([scalp, points]),
            torch.cat([mesh.triangles, triangles + len(own)]),
            F.pad(mesh.pieces, (0, len(points)), value=Piece.HAIR),
            F.pad(mesh.blendshapes, (0, 0, 0, len(points))),
            mesh.joints[follows],
            mesh.weights[follows],
        )
        painted = surface.repainted(
            *self._paint(style, surface),
            uv=torch.cat([surface.uv, self.uv[chosen].to(surface.uv) / STEPS_PER_UV]),
            uv_triangles=torch.cat([surface.uv_triangles, triangles + len(surface.uv)]),
        )
        return Dressed(with_locks, painted, follows)

    def _paint(self, style: int, surface: Surface) -> tuple[Texels, Texels]:
        files = self.encoded_pictures.split(self.picture_sizes.flatten().tolist())[style * len(Picture) :]
        cover, tone, shadow = (decode_picture(files[picture], cv2.IMREAD_GRAYSCALE) for picture in Picture)
        texels, labels = surface.texels.copy(), surface.label_texels.copy()
        scalp, scalp_labels = texels[: len(cover)], labels[: len(cover)]
        tones = self.tones.cpu().numpy()

        self._shave(scalp, scalp_labels)
        _lay(scalp, tones.take(tone, 0), cover)
        scalp_labels[cover > 127] = Part.HAIR
        light = cv2.resize(self.shadows.cpu().numpy().take(shadow, 0), labels.shape[::-1])
        cv2.multiply(texels, light, texels, 1 / 255)

        strands = decode_picture(self.encoded_strands, cv2.IMREAD_GRAYSCALE)
        corner = np.s_[-strands.shape[0] :, -strands.shape[1] :]
        texels[corner], labels[corner] = tones.take(strands, 0), Part.HAIR
        return texels, labels

    def _shave(self, texels: Texels, labels: Texels) -> None:
        detail, gloss = np.split(decode_picture(self.encoded_shaved), 2)
        amount, bare_labels = np.split(decode_picture(self.encoded_shaving), 2)
        bare = np.zeros_like(texels)
        bare[..., SKIN], bare[..., GLOSS], bare[..., DETAIL] = 255, gloss[..., :1], detail
        _lay(texels, bare, amount)
        np.copyto(labels, bare_labels, where=amount > 127)


def grid_triangles(shapes: list[list[int]]) -> Tensor:
    """[T, 3] for sets of grids, each given as a count, rows and columns, whose vertices come one after another."""
    triangles, start = [torch.zeros(0, 3, dtype=torch.long)], 0
    for count, rows, columns in shapes:
        index = start + torch.arange(count * rows * columns).view(count, rows, columns)
        quads = torch.stack([index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]], -1)
        triangles.append(quads[..., [0, 1, 2, 0, 2, 3]].view(-1, 3))
        start += index.numel()
    return torch.cat(triangles)


def _lay(texels: Texels, paint: Texels, amount: Texels) -> None:
    """In place. OpenCV's byte arithmetic is several times as quick as NumPy's floats."""
    share = cv2.merge([amount] * texels.shape[-1])
    cv2.add(cv2.multiply(texels, 255 - share, scale=1 / 255), cv2.multiply(paint, share, scale=1 / 255), texels)
