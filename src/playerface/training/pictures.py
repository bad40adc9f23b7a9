"""Pictures for a run's grids."""

import colorsys

import torch
from PIL import Image
from torch import Tensor

from playerface.perception.layers import resize
from playerface_data.parts import Part
from playerface_data.pictures import as_pixels, contact_sheet

_SIDE = 192


def draw_landmarks(images: Tensor, landmarks: Tensor) -> Tensor:
    marked = resize(images, _SIDE, _SIDE).clone()
    x, y = (landmarks * _SIDE - 0.5).long().clamp(0, _SIDE - 2).unbind(-1)
    for down, across in (0, 0), (0, 1), (1, 0), (1, 1):
        marked[torch.arange(len(images))[:, None], :, y + down, x + across] = marked.new_tensor([0.0, 1.0, 0.0])
    return marked


def colour_parts(parts: Tensor) -> Tensor:
    # Golden-ratio steps keep neighbouring labels far apart in hue.
    palette = torch.tensor([colorsys.hsv_to_rgb(0.618 * part % 1, 0.65, 0.95 - 0.3 * (part % 2)) for part in Part])
    palette[Part.BACKGROUND] = 0
    return palette[parts.cpu()].permute(0, 3, 1, 2)


def as_sheet(rows: list[Tensor]) -> Image.Image:
    return contact_sheet((picture for row in rows for picture in as_pixels(row)), len(rows[0]), _SIDE)
