"""Which combinations of sliders are likely.

A rig has more sliders than a picture can pin down. Eq. 10 then settles for the smallest values that look right; the
"people" prior instead settles for the likeliest ones, given how the rig's people differ from each other.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from playerface.rig import Rig
from playerface.rig.params import NEUTRAL_SLIDER
from playerface.rig.people import SLIDER_SPREAD

Kind = Literal["independent", "people"]


class SliderPrior(nn.Module):
    """Both matrices are the identity for independent sliders, and are scaled to its average for people."""

    root: Tensor
    inverse_root: Tensor
    free: Tensor

    def __init__(self, rig: Rig, kind: Kind) -> None:
        super().__init__()
        covariance = SLIDER_SPREAD**2 * torch.eye(len(rig.free), dtype=torch.float64)
        if kind == "people":
            covariance += (rig.identity_modes.T @ rig.identity_modes).double()
        variances, axes = torch.linalg.eigh(covariance / covariance.diag()[rig.free].mean())
        for name, power in ("root", 0.5), ("inverse_root", -0.5):
            self.register_buffer(name, ((axes * variances**power) @ axes.T).float())
        self.register_buffer("free", rig.free.clone(), persistent=False)

    def sliders(self, code: Tensor, start: Tensor | None = None) -> Tensor:
        """Zero is `start` or the neutral face, equal steps are equally likely, and banned sliders do not move."""
        change = code @ self.root * self.free
        return (change if start is None else change + start.logit(1e-3)).sigmoid()

    def cost(self, identity: Tensor) -> Tensor:
        """Eq. 10's first term, about the neutral face: about zero it would push every slider to one end."""
        with torch.autocast(identity.device.type, enabled=False):
            return ((identity - NEUTRAL_SLIDER) @ self.inverse_root).square().mean(1)
