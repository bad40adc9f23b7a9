"""What is painted on the mesh: layers that are the same for everyone, and combine with a character's colours."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.rig.params import COLOUR_NAMES
from playerface.rig.record import TensorRecord

# The layers' channels: how much of each colour shows, the gloss, and an RGB factor that holds all the detail.
MASKS, GLOSS, DETAIL = slice(0, 5), slice(5, 6), slice(6, 9)
# Pigments are brighter than the colours that they stand for, by about what the default light takes away.
EXPOSURE = 0.88
_LOSSLESS = 101
_FULL_SCALE = np.array([1.0] * 6 + [2.0] * 3, np.float32)


@dataclass(eq=False, repr=False)
class Surface(TensorRecord):
    uv: Tensor  # [U, 2]; (0, 0) is the top left of the layers
    uv_triangles: Tensor  # [T, 3] into uv
    encoded_layers: Tensor  # lossless WebP: the nine channels as three colour pictures, one above the other
    encoded_labels: Tensor  # PNG: a Part for each texel
    colour_map: Tensor  # [3, 5, 6]: for red, green and blue, the affine map from colours as seen to pigments

    @cached_property
    def texels(self) -> NDArray[np.uint8]:
        """[h, w, 9]: the layers, quantised."""
        return self.stored_texels()

    def stored_texels(self) -> NDArray[np.uint8]:
        """As they were before any repainting."""
        return np.concatenate(np.split(decode_picture(self.encoded_layers), 3), -1)

    @cached_property
    def label_texels(self) -> NDArray[np.uint8]:
        return decode_picture(self.encoded_labels)

    def layers(self, shrink: int = 1) -> Tensor:
        """[9, h / shrink, w / shrink]"""
        small = np.concatenate([shrunk(three, shrink) for three in np.split(self.texels, 3, -1)], -1)
        return torch.from_numpy(small * (_FULL_SCALE / 255)).permute(2, 0, 1).to(self.uv)

    def labels(self) -> Tensor:
        return torch.from_numpy(self.label_texels).to(self.uv.device)

    def repainted(self, texels: NDArray[np.uint8], labels: NDArray[np.uint8], **changes: Tensor) -> "Surface":
        """For drawing and export, not for saving: encoding the new paint would take seconds."""
        surface = replace(self, **changes)
        surface.texels, surface.label_texels = texels, labels
        return surface

    def pigments(self, colours: Tensor) -> Tensor:
        """[B, 5, 3] colours as seen to the [B, 3, 5] that give them."""
        linear, offset = self.colour_map[..., :-1], self.colour_map[..., -1]
        return (torch.einsum("cij,bjc->bci", linear, colours) + offset).clamp_min(0)

    def dye(self, layers: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
        """sRGB albedo [B, 3, H, W] and gloss [B, 1, H, W], from samples of the layers [B, 9, H, W] and colours."""
        masks, gloss, detail = layers.split([part.stop - part.start for part in (MASKS, GLOSS, DETAIL)], 1)
        # Where no mask covers, the pigment is white and the detail is the whole colour.
        mixed = 1 + (self.pigments(colours) - 1) @ masks.flatten(2)
        return mixed.view(detail.shape) * detail, gloss


def painted_surface(
    uv: Tensor, uv_triangles: Tensor, layers: NDArray[np.floating], labels: NDArray[np.uint8]
) -> Surface:
    """From layers [h, w, 9] and labels [h, w]. Until it is calibrated, its colours are the pigments themselves."""
    unchanged = torch.eye(len(COLOUR_NAMES), len(COLOUR_NAMES) + 1).repeat(3, 1, 1)
    stacked = np.concatenate(np.split(quantised(layers), 3, -1))
    _, webp = cv2.imencode(".webp", stacked, [cv2.IMWRITE_WEBP_QUALITY, _LOSSLESS])
    _, png = cv2.imencode(".png", labels)
    return Surface(uv, uv_triangles, torch.from_numpy(webp.ravel()), torch.from_numpy(png.ravel()), unchanged)


def quantised(layers: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.clip(np.rint(layers * (255 / _FULL_SCALE)), 0, 255).astype(np.uint8)


def shrunk(picture: np.ndarray, shrink: int) -> np.ndarray:
    if shrink == 1:
        return picture
    return cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)


def decode_picture(encoded: Tensor, mode: int = cv2.IMREAD_UNCHANGED) -> np.ndarray:
    picture = cv2.imdecode(encoded.cpu().numpy(), mode)
    if picture is None:
        raise PlayerfaceError("the rig's textures are damaged")
    return picture
