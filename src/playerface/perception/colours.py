"""The colours of a face's parts, as the photo shows them."""

import torch
from torch import Tensor

from playerface.perception.layers import pixel_centres
from playerface_data.landmarks import LEFT_EYE, RIGHT_EYE
from playerface_data.parts import Part

_IRIS_RADIUS = 0.022  # of the frame
_LEAST_AREAS = (1e-2, 5e-4, 5e-4, 1e-4, 1e-2)


def measure_colours(image: Tensor, parts: Tensor, landmarks: Tensor) -> Tensor:
    """[B, 5, 3]: mean skin, lips, brows, iris and hair; NaN for a part that hardly shows."""

    def within(*labels: Part) -> Tensor:
        return torch.stack([parts == label for label in labels]).any(0).flatten(1)

    with torch.autocast(image.device.type, enabled=False):
        pixels = image.flatten(2).mT
        eyes = torch.stack([landmarks[:, eye].mean(1) for eye in (RIGHT_EYE, LEFT_EYE)], 1)
        near_pupil = torch.cdist(eyes, pixel_centres(parts.shape[-1], image.device)[None]).amin(1) < _IRIS_RADIUS
        skin = within(Part.SKIN, Part.NOSE)
        masks = [
            _darker(skin, pixels, 1.3) & _darker(skin, -pixels, 0.5),  # neither shine, nor shadow or beard
            within(Part.UPPER_LIP, Part.LOWER_LIP),
            within(Part.RIGHT_BROW, Part.LEFT_BROW),
            near_pupil & _darker(within(Part.RIGHT_EYE, Part.LEFT_EYE), pixels, 0),  # a sideways glance shows white
            _darker(within(Part.HAIR), pixels, 1),  # the background shows between the outer hairs
        ]
        weights = torch.stack(masks, 1).float()
        shown = weights.mean(2) >= image.new_tensor(_LEAST_AREAS)
        return torch.where(shown[..., None], weights @ pixels / weights.sum(2, keepdim=True), torch.nan)


def _darker(mask: Tensor, pixels: Tensor, deviations: float) -> Tensor:
    """The mask without the pixels that are this many standard deviations brighter than its mean."""
    brightness = pixels.mean(-1).where(mask, torch.nan)
    excess = brightness - brightness.nanmean(1, keepdim=True)
    return excess <= deviations * excess.square().nanmean(1, keepdim=True).sqrt()
