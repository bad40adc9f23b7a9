"""The starter as a first guess for an imported rig that has the paper's bones."""

from collections.abc import Sequence

import torch

from playerface.character.predictor import load_predictor
from playerface.character.sitting import Sitting
from playerface.rig import FaceParams, Rig, load_rig
from playerface.rig.params import NEUTRAL_SLIDER


class StandIn:
    @classmethod
    def suiting(cls, rig: Rig) -> "StandIn | None":
        default = load_rig()
        return cls(rig, default) if rig.slider_names[: len(default.slider_names)] == default.slider_names else None

    def __init__(self, rig: Rig, default: Rig) -> None:
        self.rig = rig
        self.predictor, self.size = load_predictor(None, default)

    def __call__(self, sittings: Sequence[Sitting], start: FaceParams) -> FaceParams:
        """`start`, with the starter's sliders, expression and pose."""
        read = self.predictor(torch.cat([sitting.image(self.size) for sitting in sittings]))
        identity = torch.cat([read.identity, start.identity[:, read.identity.shape[1] :]], 1)
        return start._replace(
            identity=identity.where(self.rig.free, NEUTRAL_SLIDER), expression=read.expression, pose=read.pose
        )
