"""The predictor P (Eq. 2), and the bundle that holds all of it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from playerface import config as settings
from playerface.bundle import Bundle, fingerprint, in_half_precision, under
from playerface.character import auxiliary
from playerface.character.appearance import Appearance
from playerface.character.file import check_rig
from playerface.character.stylist import load_stylist, styled
from playerface.character.translator import Translator, TranslatorConfig
from playerface.errors import PlayerfaceError
from playerface.perception.colours import measure_colours
from playerface.perception.parser import Parsing, build_parser
from playerface.perception.recogniser import build_recogniser
from playerface.perception.weights import load_weights, locate
from playerface.rig import FaceParams, Rig, plausible_colours

_FROZEN = ("recogniser", "parser")
_UNTRAINED = (*_FROZEN, "stylist")


@dataclass(frozen=True)
class PredictorConfig:
    auxiliary: Literal["resnet50", "parser", "none"] = "resnet50"
    translator: TranslatorConfig = field(default_factory=TranslatorConfig)


class Observation(NamedTuple):
    """One pass of each network over a picture serves the translators and every loss."""

    embedding: Tensor  # F_recg
    content: list[Tensor]  # F_seg's middle features
    features: Tensor  # [F_recg; F_aux]


class PhotoReading(NamedTuple):
    observation: Observation
    parts: Tensor  # [B, S, S]
    appearance: Appearance  # before the translator refines it


class Predictor(nn.Module):
    def __init__(self, config: PredictorConfig, rig: Rig, recogniser: Bundle, parser: Bundle) -> None:
        super().__init__()
        self.config, self.rig = config, rig
        self.frozen_bundles = dict(zip(_FROZEN, (recogniser, parser), strict=True))
        self.recogniser, self.parser = build_recogniser(recogniser), build_parser(parser)
        self.auxiliary: nn.Module | None = None
        if config.auxiliary == "resnet50":
            self.auxiliary = auxiliary.ResNetAuxiliary()
        elif config.auxiliary == "parser":
            self.auxiliary = auxiliary.ParserAuxiliary(self.parser.feature_widths[-1])
        self.feature_width = self.recogniser.width + (auxiliary.WIDTH if self.auxiliary else 0)
        self.translator = Translator(self.feature_width, rig, config.translator, expressive=True)
        self.stylist = load_stylist() if config.translator.appearance else None

    def observe(self, image: Tensor, parsing: Parsing | None = None) -> Observation:
        embedding = self.recogniser(image)
        features = [embedding * self.recogniser.width**0.5]  # to about one per element, like F_aux
        if isinstance(self.auxiliary, auxiliary.ParserAuxiliary):
            parsing = parsing or self.parser(image)
            features.append(self.auxiliary(parsing))
        elif self.auxiliary:
            features.append(self.auxiliary(image).float())
        content = parsing.features if parsing else self.parser.features(image)
        return Observation(embedding, content, torch.cat(features, 1))

    def read(self, photo: Tensor) -> PhotoReading:
        parsing = self.parser(photo)
        parts = parsing.parts(photo.shape[-1])
        if self.stylist:
            appearance = styled(self.rig, self.stylist(photo, parts, parsing.landmarks))
        else:
            colours = plausible_colours(self.rig, measure_colours(photo, parts, parsing.landmarks))
            appearance = Appearance(colours, self.rig.traits.defaults.expand(photo.shape[0], -1))
        return PhotoReading(self.observe(photo, parsing), parts, appearance)

    def forward(self, photo: Tensor) -> FaceParams:
        """[B, 3, S, S] aligned RGB in 0..1."""
        reading = self.read(photo)
        return self.translator(reading.observation.features, reading.appearance)

    def bundle(self, size: int, licences: list[str]) -> Bundle:
        """With copies of the frozen networks, so that it still opens when those are replaced or moved."""
        trained = {name: tensor for name, tensor in self.state_dict().items() if not name.startswith(_UNTRAINED)}
        tensors = in_half_precision(trained)
        described = {"predictor": asdict(self.config), "size": size, "rig": self.rig.name}
        if self.stylist:
            described["traits"] = self.rig.trait_names
        fingerprints = {"rig": self.rig.fingerprint}
        for name, frozen in self.frozen_bundles.items():
            tensors |= {f"{name}.{key}": tensor for key, tensor in frozen.tensors.items()}
            described[name], fingerprints[name] = frozen.settings, fingerprint(frozen.tensors)
            licences = [*licences, *frozen.licences]
        return Bundle(
            "pokerface", tensors, described, fingerprints, sorted({*licences, *self.rig.description.licences})
        )


class TrainedPredictor(NamedTuple):
    network: Predictor
    size: int  # of the crops that it was trained on


def frozen_networks(path: Path, bundle: Bundle) -> list[Bundle]:
    """The recogniser and the parser that a predictor was trained with."""
    frozen = [Bundle(name, under(name, bundle.tensors), bundle.settings[name], {}, bundle.licences) for name in _FROZEN]
    if any(fingerprint(network.tensors) != bundle.fingerprints[network.kind] for network in frozen):
        raise PlayerfaceError(f"{path}: damaged; its frozen networks do not match their fingerprints")
    return frozen


def load_predictor(path: Path | None, rig: Rig) -> TrainedPredictor:
    """With no path, the shipped starter."""
    path = path or locate("starter")
    bundle = Bundle.load(path, "pokerface")
    check_rig(path, bundle.settings["rig"], bundle.fingerprints["rig"], rig)
    if bundle.settings.get("traits", rig.trait_names) != rig.trait_names:
        raise PlayerfaceError(f"{path}: made for a rig with other traits than {rig.name} has; name it with --rig")
    frozen = frozen_networks(path, bundle)
    predictor = Predictor(settings.build(PredictorConfig, bundle.settings["predictor"]), rig, *frozen)
    for name, network in predictor.named_children():
        if name not in _UNTRAINED:
            load_weights(network, under(name, bundle.tensors), f"{path}'s {name}")
    return TrainedPredictor(predictor.eval().requires_grad_(False), bundle.settings["size"])
