"""The starter as a first guess for another rig that has the paper's bones."""

from collections.abc import Sequence

import torch

from playerface.character.predictor import load_predictor
from playerface.character.sitting import Sitting
from playerface.rig import CharacterRenderer, FaceParams, Rig, load_rig
from playerface.rig.params import NEUTRAL_SLIDER


class StandIn:
    """A slider goes as far as the player differs from the rig's own face, both as the starter reads them."""

    @classmethod
    def suiting(cls, rig: Rig) -> "StandIn | None":
        default = load_rig()
        return cls(rig, default) if rig.slider_names[: len(default.slider_names)] == default.slider_names else None

    @torch.no_grad()
    def __init__(self, rig: Rig, default: Rig) -> None:
        self.rig = rig
        self.predictor, self.size = load_predictor(None, default)
        self.own = self.predictor(CharacterRenderer(rig)(rig.neutral(), self.size, supersample=2).image).identity

    def __call__(self, sittings: Sequence[Sitting]) -> FaceParams:
        read = self.predictor(torch.cat([sitting.image(self.size) for sitting in sittings]))
        start = self.rig.neutral(len(sittings))._replace(expression=read.expression, pose=read.pose)
        start.identity[:, : self.own.shape[1]] = (read.identity.logit(1e-3) - self.own.logit(1e-3)).sigmoid()
        return start._replace(identity=start.identity.where(self.rig.free, NEUTRAL_SLIDER))
