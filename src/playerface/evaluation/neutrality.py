"""How much of a smile is left in the character."""

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

_WIDEST = 10


class Neutrality(Metric):
    """From each person's smiling and calm photos. All arguments are [people, 2, ...], with the smile first."""

    shapes: list[Tensor]
    widths: list[Tensor]
    photo_widths: list[Tensor]

    def __init__(self) -> None:
        super().__init__()
        for name in ("shapes", "widths", "photo_widths"):
            self.add_state(name, [], "cat")

    def update(self, shapes: Tensor, widths: Tensor, photo_widths: Tensor) -> None:
        """`shapes` are vectors such as sliders; the mouth's widths are millimetres, and the photo's rank the smiles."""
        self.shapes.append(shapes)
        self.widths.append(widths)
        self.photo_widths.append(photo_widths)

    def compute(self) -> dict[str, Tensor]:
        smiling, calm = dim_zero_cat(self.shapes).unbind(1)
        added, smiled = (-dim_zero_cat(widths).diff(dim=1)[:, 0] for widths in (self.widths, self.photo_widths))
        return {
            "smile_vector": (smiling - calm).mean(0).norm() / torch.pdist(calm).mean(),
            "mouth_width_added_mm": added.mean(),
            "mouth_width_added_by_widest_mm": added[smiled.argsort(descending=True)[:_WIDEST]].mean(),
        }
