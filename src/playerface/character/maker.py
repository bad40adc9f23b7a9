"""Photos of one person become a character: prediction, appearance, and if asked for a fit and a texture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from playerface.character import texture
from playerface.character.file import Character
from playerface.character.fit import FitConfig, Fitter, pose_like
from playerface.character.hairstyle import choose_hairstyle
from playerface.character.predictor import load_predictor
from playerface.character.sitting import Sitting
from playerface.character.stand_in import StandIn
from playerface.character.stylist import Style, load_stylist, styled
from playerface.errors import PlayerfaceError
from playerface.perception.parser import load_parser
from playerface.perception.recogniser import load_recogniser
from playerface.rig import CharacterRenderer, FaceParams, Rig, dressed

NO_MODEL = Path("none")
_MAYBE, _AVERAGE = 0.25, 0.9
_FROM_STAND_IN = FitConfig(learning_rate=0.24, slider_size=2.0)  # it has another head's features to undo
_FROM_NOTHING = FitConfig(steps=2 * FitConfig.steps, mouth_width=0.002)


@dataclass(frozen=True)
class Recipe:
    fit: bool = False
    texture: bool = False
    recogniser: str | None = None  # for the fit; by default the model's own
    hairstyle: str | None = None  # by default the nearest to the photo's


class Maker:
    def __init__(self, rig: Rig, model: Path | None, recipe: Recipe) -> None:
        """`model` is a predictor's bundle, None for the starter, or NO_MODEL to fit from the rig's own face.

        The starter knows only the default character, so with None an imported rig is always fitted.
        """
        self.stand_in = None
        if model is None and rig.source is not None:
            model, recipe, self.stand_in = NO_MODEL, replace(recipe, fit=True), StandIn.suiting(rig)
        if not recipe.fit and (model == NO_MODEL or recipe.recogniser):
            raise PlayerfaceError("--model none and --recogniser: are for use with --fit")
        if recipe.hairstyle:
            dressed(rig, recipe.hairstyle)  # a misspelt name is refused before any photo is read
        self.rig, self.recipe, self.renderer = rig, recipe, CharacterRenderer(rig)
        self.trained = None if model == NO_MODEL else load_predictor(model, rig)
        loaded = self.trained.network.stylist if self.trained else None
        self.parser, self.stylist = load_parser(), loaded or load_stylist()
        self.fitter = None
        if recipe.fit:
            own = self.trained.network.recogniser if self.trained and not recipe.recogniser else None
            config = FitConfig() if self.trained else _FROM_STAND_IN if self.stand_in else _FROM_NOTHING
            self.fitter = Fitter(self.renderer, own or load_recogniser(recipe.recogniser or "shipped"), config)

    @cached_property
    def painter(self) -> texture.SkinPainter:
        return texture.SkinPainter(self.renderer)

    @torch.no_grad()
    def __call__(self, sittings: Sequence[Sitting]) -> Character:
        """It has the expression and pose of the best photo, which also gives the hair and the texture."""
        sittings = sorted(sittings, key=lambda sitting: -sitting.worth)
        photos = torch.cat([sitting.image() for sitting in sittings])
        landmarks, worths = torch.cat([sitting.landmarks() for sitting in sittings]), [one.worth for one in sittings]
        parsing = self.parser(photos)
        parts = parsing.parts(photos.shape[-1])
        style = self.stylist(photos, parts, parsing.landmarks)

        params = _as_one_person(self._predict(sittings, style), torch.tensor(worths))
        if self.trained is None:
            params = pose_like(self.renderer, params, landmarks)
        if self.fitter:
            params = self.fitter(params, photos, landmarks, worths)
        best, skin = params.rows(slice(1)), None
        if self.recipe.texture:
            best = pose_like(self.renderer, best, landmarks[:1])
            photo, glasses = sittings[0].image(texture.SIZE)[0], bool(style.chance("Eyeglasses")[0] > _MAYBE)
            skin = self.painter(best, photo, landmarks[0], parsing.logits[0], glasses)
        hairstyle = self.recipe.hairstyle or choose_hairstyle(self.rig, parts[0], Style(*(row[:1] for row in style)))
        return Character(best, hairstyle, skin)

    def _predict(self, sittings: Sequence[Sitting], style: Style) -> FaceParams:
        colours, traits = styled(self.rig, style)
        if self.trained is None:
            start = self.rig.average(self.rig.neutral(len(sittings))._replace(colours=colours, traits=traits), _AVERAGE)
            return self.stand_in(sittings, start) if self.stand_in else start
        predictor, size = self.trained
        params = predictor(torch.cat([sitting.image(size) for sitting in sittings]))
        if predictor.stylist:
            return params
        shaping = self.rig.traits.shaping
        traits[:, shaping] = params.traits[:, shaping]  # these sliders were trained on the rig's own head
        return params._replace(colours=colours, traits=traits)


def _as_one_person(params: FaceParams, worths: Tensor) -> FaceParams:
    def mean(values: Tensor) -> Tensor:
        return torch.tensordot(worths / worths.sum(), values, 1).clamp(0, 1).expand_as(values)

    return params._replace(identity=mean(params.identity), colours=mean(params.colours), traits=mean(params.traits))
