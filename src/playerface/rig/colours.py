"""The colours that people have."""

import torch
from torch import Tensor

from playerface.rig.params import BROWS, HAIR, IRIS, LIPS, SKIN

AVERAGE_COLOURS = (
    (0.77, 0.595, 0.49),
    (0.69, 0.43, 0.39),
    (0.40, 0.29, 0.235),
    (0.25, 0.185, 0.13),
    (0.22, 0.16, 0.12),
)

# Each part's mean in a well-exposed photo, from darkest to palest.
_SKIN_TONES = (
    (0.26, 0.18, 0.145),
    (0.37, 0.245, 0.18),
    (0.53, 0.36, 0.26),
    (0.68, 0.49, 0.37),
    (0.76, 0.585, 0.47),
    (0.82, 0.665, 0.575),
    (0.87, 0.745, 0.68),
)
_HAIR_TONES = (
    (0.07, 0.065, 0.065),
    (0.13, 0.10, 0.09),
    (0.24, 0.17, 0.125),
    (0.40, 0.28, 0.19),
    (0.55, 0.43, 0.30),
    (0.68, 0.57, 0.42),
)
_IRIS_TONES = (
    (0.10, 0.07, 0.06),
    (0.18, 0.115, 0.08),
    (0.28, 0.19, 0.12),
    (0.31, 0.28, 0.18),
    (0.28, 0.31, 0.31),
    (0.27, 0.33, 0.40),
)
_RED_HAIR, _GREY_HAIR = (0.48, 0.25, 0.14), (0.58, 0.57, 0.56)

# Lowest and highest red; green over red; blue over green. Skin's ratios are narrow, and an iris may be blue.
_LIMITS = (
    ((0.16, 0.96), (0.64, 0.87), (0.72, 0.94)),
    ((0.14, 0.92), (0.36, 0.78), (0.86, 1.18)),
    ((0.04, 0.85), (0.62, 0.96), (0.70, 1.00)),
    ((0.06, 0.50), (0.60, 1.28), (0.55, 1.26)),
    ((0.04, 0.90), (0.50, 1.00), (0.58, 1.05)),
)
# How far skin may be from the usual hue for its lightness. Pale skin in dim light is far less saturated than that.
_SKIN_HUE_RANGE = ((0.93, 0.965, 0.965), (1.035, 1.03, 1.13))
_PALEST_LIP_TINT = (1.0, 0.86, 0.93)
_LIGHTEST_BESIDE_SKIN = (1.0, 0.86, 0.68, 0.55, 1e3)  # no limit on hair, yet finite, for the gradient


def human_colours(colours: Tensor) -> Tensor:
    """The nearby [..., 5, 3] colours that a person could have. Those already in range come back unchanged."""
    (red_low, red_high), (green_low, green_high), (blue_low, blue_high) = colours.new_tensor(_LIMITS).permute(1, 2, 0)
    red, green, blue = colours.clamp_min(1e-3).unbind(-1)
    green_ratio = (green / red).clamp(green_low, green_high)
    blue_ratio = (blue / green).clamp(blue_low, blue_high)
    # Green may pass red only as far as blue passes green: blue and grey-green eyes exist, leaf-green ones do not.
    green_ratio = torch.minimum(green_ratio, 1.03 + 1.2 * (blue_ratio - 0.92).clamp_min(0))
    hue = torch.stack([torch.ones_like(red), green_ratio, green_ratio * blue_ratio], -1)
    red = (lightness(colours) / lightness(hue)).clamp(red_low, red_high)
    return hue * red[..., None]


def without_cast(colours: Tensor) -> Tensor:
    """Takes the skin's departure from human hues as the light's colour, and removes it from the face."""
    skin, tones = colours[..., SKIN, :].clamp_min(1e-3), colours.new_tensor(_SKIN_TONES)
    levels, level = lightness(tones), lightness(skin)[..., None]
    usual_hue = ((level - levels).abs() / -0.03).softmax(-1) @ (tones / levels[:, None])
    departure = skin / level / usual_hue
    balanced = colours * (departure.clamp(*colours.new_tensor(_SKIN_HUE_RANGE)) / departure)[..., None, :]
    balanced[..., HAIR, :] = colours[..., HAIR, :]  # a ruddy face would turn grey hair green
    return balanced


def with_contrast(colours: Tensor) -> Tensor:
    """Thin parts blur into the skin and teeth in a photo, and would vanish from the character."""
    colours, skin, lips = colours.clone(), colours[..., SKIN, :].clamp_min(1e-3), colours[..., LIPS, :]
    colours[..., LIPS, :] = lips.minimum(skin * lips[..., :1] / skin[..., :1] * lips.new_tensor(_PALEST_LIP_TINT))
    levels = lightness(colours).clamp_min(1e-3)
    lightest = levels[..., SKIN, None] * colours.new_tensor(_LIGHTEST_BESIDE_SKIN)
    return colours * (lightest / levels).clamp_max(1)[..., None]


def lightness(colours: Tensor) -> Tensor:
    return (colours * colours.new_tensor([0.299, 0.587, 0.114])).sum(-1)


def random_colours(count: int, generator: torch.Generator) -> Tensor:
    """[count, 5, 3], even over skin tones; fair hair and light eyes come mostly with pale skin."""

    def uniform(width: int = 1) -> Tensor:
        return torch.rand(count, width, generator=generator, device=generator.device).cpu()

    paleness = uniform()
    fairness = 0.25 + 0.75 * ((paleness - 0.45) / 0.35).clamp(0, 1)
    colours = torch.empty(count, 5, 3)
    skin = colours[:, SKIN] = _along(_SKIN_TONES, paleness) * (1 + 0.05 * (uniform(3) - 0.5))
    redness = uniform() ** 2
    lip_tint = torch.tensor([0.93, 0.79, 0.88]) - redness * torch.tensor([0.02, 0.17, 0.15])
    colours[:, LIPS] = skin * lip_tint * (0.92 + 0.1 * uniform())
    hair = _along(_HAIR_TONES, fairness * uniform())
    hair = hair.lerp(torch.tensor(_RED_HAIR), (uniform() < 0.1) * (fairness > 0.9) * (0.5 + 0.5 * uniform()))
    colours[:, BROWS] = torch.minimum(0.7 * hair, 0.6 * skin).lerp(skin, 0.15 + 0.25 * uniform())
    colours[:, HAIR] = hair.lerp(torch.tensor(_GREY_HAIR), (uniform() < 0.07) * uniform())
    colours[:, IRIS] = _along(_IRIS_TONES, fairness * uniform())
    return human_colours(colours)


def _along(tones: tuple[tuple[float, float, float], ...], fraction: Tensor) -> Tensor:
    table, place = torch.tensor(tones), fraction[:, 0] * (len(tones) - 1)
    below = place.long().clamp_max(len(tones) - 2)
    return table[below].lerp(table[below + 1], (place - below)[:, None])
