"""Trains F_seg and its landmark head."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from playerface.bundle import Bundle, in_half_precision
from playerface.errors import PlayerfaceError
from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.parsing import PartOverlap
from playerface.perception.parser import PARSERS, ResNetParser, parser_bundle
from playerface.perception.resnet import load_imagenet
from playerface.perception.weights import load_weights
from playerface.training.module import Grid
from playerface.training.pictures import colour_parts, draw_landmarks
from playerface.training.settings import Experiment
from playerface.training.supervised import OptimiserConfig, SupervisedModule
from playerface_data.batches import FaceBatch
from playerface_data.modules import FaceDataModule
from playerface_data.parts import UNLABELLED, Part

_THIN_PARTS = [Part.RIGHT_BROW, Part.LEFT_BROW, Part.RIGHT_EYE, Part.LEFT_EYE, Part.UPPER_LIP, Part.MOUTH,
               Part.LOWER_LIP, Part.GLASSES]  # fmt: skip


@dataclass(frozen=True)
class ParserConfig:
    architecture: Literal["resnet50", "small"] = "resnet50"
    start_from: str = "imagenet"  # or a parser of the same architecture, such as "shipped"; empty for scratch
    landmark_weight: float = 100.0  # an error of one hundredth of the frame then counts as one nat
    thin_part_weight: float = 1.0  # brows, eyes, lips and glasses cover few pixels
    optimiser: OptimiserConfig = field(default_factory=OptimiserConfig)


@dataclass(frozen=True)
class ParserExperiment(Experiment):
    model: ParserConfig = field(default_factory=ParserConfig)


class ParserModule(SupervisedModule):
    part_weights: Tensor

    def __init__(self, experiment: ParserExperiment, data: FaceDataModule) -> None:
        self.config = config = experiment.model
        super().__init__(experiment, data, config.optimiser)
        if all(store.parts is None for store in data.stores):
            raise PlayerfaceError(f"{experiment.data.root}: has no part labels; use Helen, CelebAMask-HQ or renders")
        self.parser = PARSERS[config.architecture]()
        self.licences = data.licences
        if config.start_from == "imagenet" and isinstance(self.parser, ResNetParser):
            load_imagenet(self.parser.trunk)
        elif config.start_from:
            start = parser_bundle(config.start_from)
            load_weights(self.parser, start.tensors, config.architecture)
            self.licences += start.licences
        weights = torch.ones(len(Part))
        weights[_THIN_PARTS] = config.thin_part_weight
        self.register_buffer("part_weights", weights, persistent=False)
        self.landmark_error = LandmarkError(data.training_landmarks().mean(0))
        self.overlap = PartOverlap()

    def losses(self, batch: FaceBatch) -> dict[str, Tensor]:
        parsing = self.parser(batch.images())
        labelled = (batch.parts != UNLABELLED).flatten(1).any(1)
        labels = batch.parts[labelled].long()
        logits = F.interpolate(parsing.logits[labelled].float(), labels.shape[1:], mode="bilinear")
        entropy = F.cross_entropy(logits, labels, self.part_weights, ignore_index=UNLABELLED, reduction="sum")
        return {
            "parts": entropy / max(labels.numel(), 1),
            "landmarks": self.config.landmark_weight * F.l1_loss(parsing.landmarks, batch.landmarks),
        }

    def validation_step(self, batch: FaceBatch) -> None:
        parsing = self.parser(batch.images())
        self.landmark_error.update(parsing.landmarks, batch.landmarks)
        self.overlap.update(parsing.parts(batch.parts.shape[-1]), batch.parts)

    def grid(self, batch: FaceBatch) -> Grid:
        images = batch.images()
        parsing = self.parser(images)
        return Grid([draw_landmarks(images, parsing.landmarks)], [colour_parts(parsing.parts(images.shape[-1]))])

    def bundle(self) -> Bundle:
        tensors, settings = in_half_precision(self.parser.state_dict()), {"architecture": self.config.architecture}
        return Bundle("parser", tensors, settings, licences=sorted(set(self.licences)))
