"""Plausible people: drawn at random, or pulled in from a photo's measurements."""

import torch
from torch import Tensor

from playerface.rig.colours import human_colours, random_colours, with_contrast, without_cast
from playerface.rig.params import NEUTRAL_SLIDER, FaceParams
from playerface.rig.rig import Rig
from playerface.rig.traits import FACIAL_HAIR, MASCULINITY

# Each slider's own spread, on top of the rig's modes.
SLIDER_SPREAD = 0.05

# The chance of each gesture, and the expressions at its fullest.
_GESTURES = (
    (0.30, {"lip_corner_pull": 0.7, "lid_tighten": 0.3}),
    (0.22, {"lip_corner_pull": 0.8, "upper_lip_raise": 0.6, "lower_lip_down": 0.7, "jaw_open": 0.15}),
    (0.18, {"jaw_open": 0.45, "lower_lip_down": 0.3, "upper_lip_raise": 0.2}),
    (0.06, {"lip_pucker": 0.7, "jaw_open": 0.1}),
    (0.07, {"eye_close": 1.3}),
    (0.12, {"lid_tighten": 0.7, "eye_close": 0.2}),
    (0.10, {"inner_brow_raise": 0.7, "left_outer_brow_raise": 0.6, "right_outer_brow_raise": 0.6}),
    (0.06, {"upper_lid_raise": 0.7}),
    (0.08, {"brow_lower": 0.6, "lip_corner_depress": 0.3}),
)
_STRAY_CHANCE, _STRAY_STRENGTH = 0.03, 0.5


def random_faces(rig: Rig, count: int, generator: torch.Generator) -> FaceParams:
    """Varied people with a few natural expressions, facing the camera, on the rig's device."""
    neutral = rig.neutral(count)
    modes = torch.cat([rig.identity_modes, SLIDER_SPREAD * torch.diag(rig.free)])
    amounts = torch.randn(count, len(modes), generator=generator, device=generator.device).clamp(-2.2, 2.2)
    return FaceParams(
        (NEUTRAL_SLIDER + amounts.to(modes) @ modes).clamp(0, 1).to(modes.dtype),
        _random_expressions(rig, count, generator).to(modes),
        neutral.pose,
        random_colours(count, generator).to(modes),
        _random_traits(rig, count, generator).to(modes),
    )


def plausible_colours(rig: Rig, colours: Tensor) -> Tensor:
    """Pulls [..., 5, 3] colours measured from a photo into human ranges, keeping how light the skin is.

    A part that could not be measured may be NaN, and gets the rig's own colour.
    """
    with torch.autocast(colours.device.type, enabled=False):
        balanced = without_cast(colours)
        return human_colours(with_contrast(balanced.where(balanced.isfinite(), rig.neutral(1).colours[0].to(colours))))


def _random_traits(rig: Rig, count: int, generator: torch.Generator) -> Tensor:
    """Mostly near the defaults. Facial hair comes whole or not at all, on the more masculine heads."""
    defaults = rig.traits.defaults.cpu()
    wanted, strength = torch.rand(2, count, len(defaults), generator=generator, device=generator.device).cpu()
    traits = defaults.lerp(wanted, 0.8 * strength**2)
    if MASCULINITY in rig.trait_names:
        masculinity = rig.trait_names.index(MASCULINITY)
        traits[:, masculinity] = wanted[:, masculinity]
        bearded = (wanted[:, masculinity] > 0.6) & (strength[:, masculinity] < 0.4)
        for name in set(FACIAL_HAIR) & set(rig.trait_names):
            traits[:, rig.trait_names.index(name)] = bearded * wanted[:, rig.trait_names.index(name)].sqrt()
    return traits


def _random_expressions(rig: Rig, count: int, generator: torch.Generator) -> Tensor:
    names = rig.expression_names
    gestures = torch.tensor([[fullest.get(name, 0.0) for name in names] for _, fullest in _GESTURES])
    gestures = torch.cat([gestures, _STRAY_STRENGTH * torch.eye(len(names))])
    chances = torch.tensor([chance for chance, _ in _GESTURES] + [_STRAY_CHANCE] * len(names))
    luck, strength = torch.rand(2, count, len(gestures), generator=generator, device=generator.device).cpu()
    return (((luck < chances) * (0.3 + 0.7 * strength))[..., None] * gestures).amax(1).clamp_max(1)
