"""Pictures for a run's grids."""

import torch
from PIL import Image
from torch import Tensor

from playerface.perception.layers import resize
from playerface_data.parts import Part
from playerface_data.pictures import as_pixels, contact_sheet

_SIDE = 192


def draw_landmarks(images: Tensor, landmarks: Tensor) -> Tensor:
    marked = resize(images, _SIDE, _SIDE).clone()
    x, y = (landmarks * _SIDE).long().clamp(0, _SIDE - 1).unbind(-1)
    marked[torch.arange(len(images))[:, None], :, y, x] = marked.new_tensor([0.0, 1.0, 0.0])
    return marked


def colour_parts(parts: Tensor) -> Tensor:
    palette = torch.rand(len(Part), 3, generator=torch.Generator().manual_seed(3))
    palette[Part.BACKGROUND] = 0
    return palette[parts.cpu()].permute(0, 3, 1, 2)


def as_sheet(rows: list[Tensor]) -> Image.Image:
    return contact_sheet((picture for row in rows for picture in as_pixels(row)), len(rows[0]), _SIDE)
