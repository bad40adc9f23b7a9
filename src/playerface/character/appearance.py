"""Colours and traits, and how far a predictor or a fit may take them from what the photo showed."""

from typing import NamedTuple

from torch import Tensor

from playerface.rig import FaceParams, Rig
from playerface.rig.colours import human_colours, with_contrast
from playerface.rig.params import BROWS, COLOUR_NAMES, IRIS, LIPS

_TRAIT_REACH = 2.5  # in log odds
_SMILE, _CREASES, _DEEPEST_CREASE = "lip_corner_pull", "cheek_lines", 1.3
# Each changes one colour by at most these logarithms. Left free, an identity loss turns irises green and skin grey.
_RETOUCHES = ((BROWS, (0.7, 0.7, 0.7)), (IRIS, (0.2, 0.2, 0.2)), (LIPS, (0.06, 0.06, 0.06)))


class Appearance(NamedTuple):
    colours: Tensor  # [B, 5, 3]
    traits: Tensor  # [B, traits]

    def refined(self, code: Tensor) -> "Appearance":
        """`code` is [B, code_size]; zero changes nothing. Traits change by odds, so a beard ruled out stays out."""
        for_colours, for_traits = code.split([len(_RETOUCHES), self.traits.shape[1]], 1)
        table = [
            [change if slot == own else (0, 0, 0) for slot in range(len(COLOUR_NAMES))] for own, change in _RETOUCHES
        ]
        gains = (for_colours.tanh() @ code.new_tensor(table).flatten(1)).exp().unflatten(1, (-1, 3))
        odds = (_TRAIT_REACH * (for_traits / _TRAIT_REACH).tanh()).exp()
        return Appearance(
            human_colours(with_contrast(self.colours * gains)), self.traits * odds / (self.traits * (odds - 1) + 1)
        )

    def cost(self, params: FaceParams) -> Tensor:
        recoloured = (params.colours / self.colours).log().square().mean(2).sum(1)
        return (params.traits - self.traits).square().sum(1) + recoloured

    def rows(self, chosen: slice) -> "Appearance":
        return Appearance(self.colours[chosen], self.traits[chosen])


def code_size(rig: Rig) -> int:
    return len(_RETOUCHES) + len(rig.trait_names)


def with_creases(rig: Rig, params: FaceParams) -> FaceParams:
    """For comparing with a photo. A smile folds the cheeks, which would otherwise be put down to the person."""
    if _CREASES not in rig.trait_names or _SMILE not in rig.expression_names:
        return params
    smile = params.expression[:, rig.expression_names.index(_SMILE), None]
    deepening = smile * smile.new_tensor([_DEEPEST_CREASE * (name == _CREASES) for name in rig.trait_names])
    return params._replace(traits=params.traits + deepening)
