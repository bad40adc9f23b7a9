"""Trains F_recg: by identity classification as LightCNN was, or by distilling a teacher's embeddings."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from playerface.bundle import Bundle, in_half_precision
from playerface.errors import PlayerfaceError
from playerface.evaluation.recognition import PairSeparation, TeacherAgreement
from playerface.perception.recogniser import RECOGNISERS, build_recogniser, recogniser_bundle
from playerface.perception.weights import load_weights
from playerface.training.settings import Experiment
from playerface.training.supervised import OptimiserConfig, SupervisedModule
from playerface_data.batches import FaceBatch
from playerface_data.modules import FaceDataModule
from playerface_data.store import UNKNOWN


@dataclass(frozen=True)
class RecogniserConfig:
    architecture: Literal["lightcnn", "small", "facenet"] = "lightcnn"
    start_from: str = ""  # a recogniser of the same architecture, such as "shipped"
    objective: Literal["classify", "distil"] = "classify"
    teacher: str = ""  # any recogniser
    blended_share: float = 0.5  # of a distilled batch; the blend of two faces is a new person for the teacher to label
    optimiser: OptimiserConfig = field(default_factory=OptimiserConfig)


@dataclass(frozen=True)
class RecogniserExperiment(Experiment):
    model: RecogniserConfig = field(default_factory=RecogniserConfig)


class RecogniserModule(SupervisedModule):
    def __init__(self, experiment: RecogniserExperiment, data: FaceDataModule) -> None:
        self.config = config = experiment.model
        super().__init__(experiment, data, config.optimiser)
        self.recogniser = RECOGNISERS[config.architecture]()
        self.licences = data.licences
        if config.start_from:
            start = recogniser_bundle(config.start_from)
            load_weights(self.recogniser, start.tensors, config.architecture)
            self.licences += start.licences
        self.separation = PairSeparation()
        width = self.recogniser.width
        if config.objective == "distil":
            if not config.teacher:
                raise PlayerfaceError("model.teacher: name the recogniser to distil, such as an ArcFace ONNX file")
            teacher = recogniser_bundle(config.teacher)
            self.teacher = build_recogniser(teacher)
            self.licences += teacher.licences
            wide = self.teacher.width
            self.head: nn.Module = nn.Identity() if wide == width else nn.Linear(width, wide, bias=False)
            self.agreement = TeacherAgreement(wide)
        elif not data.people:
            raise PlayerfaceError(f"{experiment.data.root}: names no people, which classification needs")
        else:
            self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(width, data.people, bias=False))

    def losses(self, batch: FaceBatch) -> dict[str, Tensor]:
        images = batch.images()
        if self.config.objective == "classify":
            logits = self.head(self.recogniser.raw(images)).float()
            return {"identity": F.cross_entropy(logits, batch.person, ignore_index=UNKNOWN, reduction="none").mean()}
        chance, amount = torch.rand(2, len(images), 1, 1, 1, device=self.device)
        images = images.lerp(images.roll(1, 0), 0.5 * amount * (chance < self.config.blended_share))
        student = self.head(self.recogniser.raw(images)).float()
        return {"teacher": 1 - F.cosine_similarity(student, self.teacher(images)).mean()}

    def validation_step(self, batch: FaceBatch) -> None:
        embeddings = self.recogniser(batch.images())
        self.separation.update(embeddings, batch.person)
        if self.config.objective == "distil":
            self.agreement.update(self.head(embeddings).float(), self.teacher(batch.images()))

    def bundle(self) -> Bundle:
        tensors, settings = in_half_precision(self.recogniser.state_dict()), {"architecture": self.config.architecture}
        return Bundle("recogniser", tensors, settings, licences=sorted(set(self.licences)))
