"""How well embeddings tell people apart, and how closely they follow a teacher's."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchmetrics import Metric
from torchmetrics.functional.classification import binary_auroc
from torchmetrics.utilities import dim_zero_cat

from playerface_data.store import UNKNOWN


class PairSeparation(Metric):
    """The chance that two photos of one person are closer than two of different people; guessing gives 0.5."""

    embeddings: list[Tensor]
    people: list[Tensor]

    def __init__(self) -> None:
        super().__init__()
        self.add_state("embeddings", [], "cat")
        self.add_state("people", [], "cat")

    def update(self, embeddings: Tensor, people: Tensor) -> None:
        self.embeddings.append(embeddings)
        self.people.append(people)

    def compute(self) -> dict[str, Tensor]:
        embeddings, people = F.normalize(dim_zero_cat(self.embeddings)), dim_zero_cat(self.people)
        known = people != UNKNOWN
        pairs = torch.outer(known, known).triu(1)
        same = (people[:, None] == people)[pairs]
        if same.all() or not same.any():
            return {}
        return {"pair_auc": binary_auroc((embeddings @ embeddings.T)[pairs] / 2 + 0.5, same)}


class TeacherAgreement(Metric):
    """Mean cosine to the teacher, beside that of the best constant answer."""

    cosines: Tensor
    direction: Tensor
    count: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        for name, shape in ("cosines", ()), ("direction", (width,)), ("count", ()):
            self.add_state(name, torch.zeros(shape), "sum")

    def update(self, student: Tensor, teacher: Tensor) -> None:
        self.cosines += F.cosine_similarity(student, teacher).sum()
        self.direction += teacher.sum(0)
        self.count += len(student)

    def compute(self) -> dict[str, Tensor]:
        return {
            "teacher_cosine": self.cosines / self.count,
            "teacher_cosine_of_constant": self.direction.norm() / self.count,
        }
