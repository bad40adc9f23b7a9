"""What a person looks like apart from the shape of their face, whatever the light in the photo."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from playerface.bundle import Bundle, fingerprint, in_half_precision
from playerface.character.appearance import Appearance
from playerface.errors import PlayerfaceError
from playerface.perception.colours import measure_colours
from playerface.perception.layers import Freezable, freeze
from playerface.perception.recogniser import build_recogniser, recogniser_bundle
from playerface.perception.weights import load_weights, locate
from playerface.rig import Rig, plausible_colours
from playerface.rig.colours import AVERAGE_COLOURS, lightness
from playerface.rig.params import HAIR, SKIN

# CelebA's names for what the stylist looks for.
ATTRIBUTES = (
    "Male", "Young", "Heavy_Makeup", "5_o_Clock_Shadow", "No_Beard", "Mustache", "Goatee", "Sideburns", "Bald",
    "Receding_Hairline", "Bangs", "Wavy_Hair", "Black_Hair", "Brown_Hair", "Blond_Hair", "Gray_Hair",
    "Eyeglasses",
)  # fmt: skip
_LIGHTEST_HAIR = {"Black_Hair": 0.11, "Brown_Hair": 0.28, "Blond_Hair": 0.8, "Gray_Hair": 0.8}
_LIGHTEST_OTHER_HAIR = 0.3
_PALE, _DARK = 0.66, 0.5  # lightness of skin
_TO_DAYLIGHT = [(0.965, 1.005, 1.05)] * HAIR + [(1, 1, 1)]  # CelebA's usual light is warm, and would tan everyone
_FAINT_TRAIT = 0.12


class Glance(NamedTuple):
    features: Tensor  # [B, 3136]: the identity encoder's last map
    embedding: Tensor  # [B, 128]
    measured: Tensor  # [B, 5, 3]: the parts' colours in this light; NaN where hidden


class Style(NamedTuple):
    colours: Tensor  # [B, 5, 3]
    chances: Tensor  # [B, attributes]

    def chance(self, attribute: str) -> Tensor:
        return self.chances[:, ATTRIBUTES.index(attribute)]


class StylistHead(nn.Module):
    average: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("average", torch.tensor(AVERAGE_COLOURS), persistent=False)
        self.narrow = nn.Sequential(nn.LayerNorm(3136, elementwise_affine=False), nn.Dropout(0.3), nn.Linear(3136, 48))
        self.body = nn.Sequential(nn.Linear(48 + 128 + 20, 192), nn.GELU(), nn.Dropout(0.15))
        self.attributes, self.colours = nn.Linear(192, len(ATTRIBUTES)), nn.Linear(192, 15)

    def forward(self, glance: Glance) -> tuple[Tensor, Tensor]:
        """The person's colours in their usual light, and the attributes' logits."""
        shown = ~glance.measured.isnan()
        measured = (glance.measured.where(shown, self.average).clamp_min(0.02) / self.average).log()
        # Hues are given a scale of their own, as they differ far less than lightness does.
        tones = 3 * measured + 12 * (measured - measured.mean(2, keepdim=True))
        inputs = [self.narrow(glance.features), 11 * glance.embedding, tones.flatten(1), shown[..., 0].float()]
        hidden = self.body(torch.cat(inputs, 1))
        return self.average * (0.25 * self.colours(hidden)).view(-1, 5, 3).exp(), self.attributes(hidden)


class Stylist(Freezable):
    """A small head on the shipped identity encoder, which has learned to ignore the light."""

    def __init__(self) -> None:
        super().__init__()
        encoder = recogniser_bundle("shipped")
        self.encoder, self.encoder_fingerprint = build_recogniser(encoder), fingerprint(encoder.tensors)
        self.head = StylistHead()

    def glance(self, photo: Tensor, parts: Tensor, landmarks: Tensor) -> Glance:
        *trunk, last = self.encoder.network.children()
        features = nn.Sequential(*trunk)(self.encoder.prepared(photo))
        embedding = nn.functional.normalize(last(features).float())
        return Glance(features.float(), embedding, measure_colours(photo, parts, landmarks))

    def forward(self, photo: Tensor, parts: Tensor, landmarks: Tensor) -> Style:
        return self.style(self.glance(photo, parts, landmarks))

    def style(self, glance: Glance) -> Style:
        with torch.autocast(glance.measured.device.type, enabled=False):
            usual, logits = self.head(glance)
            style = Style(_no_paler(usual, glance.measured), logits.sigmoid())
            hair = _hair(glance.measured, style)
            return style._replace(colours=torch.cat([style.colours[:, :HAIR], hair[:, None]], 1))

    def bundle(self, licences: list[str]) -> Bundle:
        tensors = in_half_precision(self.head.state_dict())
        return Bundle("stylist", tensors, {}, {"recogniser": self.encoder_fingerprint}, licences)


def load_stylist() -> Stylist:
    stylist, bundle = Stylist(), Bundle.load(locate("stylist"), "stylist")
    if bundle.fingerprints["recogniser"] != stylist.encoder_fingerprint:
        raise PlayerfaceError("the shipped stylist was trained on another encoder; run `make stylist`")
    load_weights(stylist.head, bundle.tensors, "the stylist")
    return freeze(stylist)


def _no_paler(usual: Tensor, measured: Tensor) -> Tensor:
    """CelebA has little dark skin, mostly under a flash, so the darker the skin, the more a dark photo is believed."""
    level = lightness(usual[:, SKIN])
    belief = 0.75 * ((_PALE - level) / (_PALE - _DARK)).clamp(0, 1)
    shortfall = (lightness(measured[:, SKIN]) / level).clamp(0.55, 1.0)
    return usual * (shortfall.where(~shortfall.isnan(), 1) ** belief)[:, None, None]


def _hair(measured: Tensor, style: Style) -> Tensor:
    """People dye their hair, so this photo's counts, in the usual light. Shine and scalp must not turn it grey."""
    gain = (style.colours[:, SKIN] / measured[:, SKIN].clamp_min(0.02)).clamp(0.6, 1.8)
    hair = measured[:, HAIR] * gain**0.7
    red, green, blue = hair.where(~hair.isnan(), style.colours[:, HAIR]).clamp_min(0.01).unbind(1)
    green = green.minimum(red)
    blue = blue.clamp(green * (green / red) ** 1.8, 1.03 * green * (green / red) ** 0.7)  # neither olive nor purple
    hair = torch.stack([red, green, blue], 1)
    chances = torch.stack([style.chance(name) for name in _LIGHTEST_HAIR], 1)
    other = (1 - chances.sum(1)).clamp_min(0)
    lightest = chances @ chances.new_tensor([*_LIGHTEST_HAIR.values()]) + other * _LIGHTEST_OTHER_HAIR
    return hair * (lightest / lightness(hair).clamp_min(0.01)).clamp(max=1)[:, None]


def styled(rig: Rig, style: Style) -> Appearance:
    """In this rig's terms, for a predictor or a fit to refine."""

    def sure(attribute: str, low: float, high: float) -> Tensor:
        return ((style.chance(attribute) - low) / (high - low)).clamp(0, 1)

    masculine, bearded = sure("Male", 0.1, 0.9), 1 - sure("No_Beard", 0.1, 0.6)
    growth = masculine * bearded * (0.25 + 0.55 * sure("Goatee", 0.1, 0.7).maximum(sure("Sideburns", 0.15, 0.8)))
    amounts = {
        "masculinity": 0.08 + 0.7 * masculine,
        "age": 0.3 - 0.27 * style.chance("Young"),
        "eye_liner": (1 - masculine) * (0.15 + 0.35 * style.chance("Heavy_Makeup")),
        "stubble": masculine * (0.08 + 0.45 * sure("5_o_Clock_Shadow", 0.1, 0.7).maximum(bearded)),
        "moustache": growth.maximum(0.75 * masculine * sure("Mustache", 0.2, 0.7)),
        "chin_beard": growth,
        "cheek_beard": growth * (0.2 + 0.8 * sure("Sideburns", 0.1, 0.6)),
    }
    ones = torch.ones_like(masculine)
    defaults = rig.traits.defaults.clamp_min(_FAINT_TRAIT)
    traits = [amounts.get(name, default * ones) for name, default in zip(rig.trait_names, defaults, strict=True)]
    colours = plausible_colours(rig, style.colours * style.colours.new_tensor(_TO_DAYLIGHT))
    return Appearance(colours, torch.stack([ones, *traits], 1)[:, 1:])
