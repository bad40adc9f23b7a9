"""Between pixels, the tensors that networks take, and contact sheets."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor


def as_images(pixels: Tensor) -> Tensor:
    """[B, H, W, 3] uint8 to [B, 3, H, W] in 0..1."""
    return pixels.permute(0, 3, 1, 2) / 255


def as_pixels(images: Tensor) -> NDArray[np.uint8]:
    """[B, 3, H, W] in 0..1 to [B, H, W, 3]."""
    return (images.detach().float().clamp(0, 1) * 255).round().byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()


def contact_sheet(pictures: Iterable[NDArray[np.uint8]], columns: int, side: int) -> Image.Image:
    tiles = [Image.fromarray(picture).resize((side, side), Image.Resampling.LANCZOS) for picture in pictures]
    sheet = Image.new("RGB", (min(columns, len(tiles)) * side, -(-len(tiles) // columns) * side), "white")
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (index % columns * side, index // columns * side))
    return sheet
