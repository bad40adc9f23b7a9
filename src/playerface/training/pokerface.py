"""PokerFace-GAN's phase II (Eq. 11): the predictor and T_ref against the discriminator."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from playerface.bundle import Bundle
from playerface.character import losses
from playerface.character.adversary import Discriminator, NeutralPool, contest
from playerface.character.auxiliary import ParserAuxiliary, ResNetAuxiliary
from playerface.character.predictor import Predictor, PredictorConfig
from playerface.character.translator import Translator
from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.recognition import PairSeparation
from playerface.evaluation.sliders import SliderRecovery
from playerface.perception.parser import parser_bundle
from playerface.perception.recogniser import recogniser_bundle
from playerface.perception.resnet import load_imagenet
from playerface.rig import CharacterRenderer, FaceParams, load_rig
from playerface.rig.params import NEUTRAL_SLIDER
from playerface.training.module import Grid, TrainingModule
from playerface.training.settings import Experiment
from playerface_data.batches import FaceBatch
from playerface_data.modules import NeutralPoolDataModule

_GRID_SIZE = 192
_SIDE_VIEW = (0, 0, 0, 0, 0.45, 0)


@dataclass(frozen=True)
class PokerFaceConfig:
    rig: str = ""  # by default the shipped one
    recogniser: str = "lightcnn"
    parser: str = "shipped"
    predictor: PredictorConfig = field(default_factory=PredictorConfig)
    imagenet: bool = True  # whether a ResNet F_aux starts from those weights
    weights: losses.LossWeights = field(default_factory=losses.LossWeights)
    content_region: Literal["frame", "face"] = "frame"
    reference_faces: Literal["pool", "all"] = "pool"  # which faces T_ref learns from
    discriminator_from_epoch: float = 1.0
    learning_rate: float = 1e-4
    discriminator_learning_rate: float = 1e-4
    warm_up: int = 0
    decay_share: float = 0.0
    rasteriser: str = "auto"
    skinning: str = "auto"


@dataclass(frozen=True)
class PokerFaceExperiment(Experiment):
    model: PokerFaceConfig = field(default_factory=PokerFaceConfig)


class Pass(NamedTuple):
    terms: dict[str, Tensor]  # named as in LossWeights
    predicted: FaceParams
    reference: FaceParams


class PokerFaceModule(TrainingModule):
    def __init__(self, experiment: PokerFaceExperiment, data: NeutralPoolDataModule) -> None:
        super().__init__(experiment, data)
        self.config = config = experiment.model
        self.size, self.pool_faces = experiment.data.size, experiment.data.pool_batch_size
        self.licences = data.licences
        rig = load_rig(Path(config.rig) if config.rig else None)
        self.renderer = CharacterRenderer(rig, config.rasteriser, config.skinning)
        frozen = recogniser_bundle(config.recogniser), parser_bundle(config.parser)
        self.predictor = predictor = Predictor(config.predictor, rig, *frozen)
        if isinstance(predictor.auxiliary, ResNetAuxiliary) and config.imagenet:
            load_imagenet(predictor.auxiliary.trunk)
        if isinstance(predictor.auxiliary, ParserAuxiliary):
            predictor.auxiliary.calibrate(data.training_landmarks())
        self.reference = Translator(predictor.feature_width, rig, config.predictor.translator, expressive=False)
        self.discriminator = Discriminator(len(rig.slider_names))
        self.pool = NeutralPool(len(data.pool), len(rig.slider_names))
        self.landmark_error = LandmarkError(data.training_landmarks().mean(0))
        self.slider_recovery = SliderRecovery(rig.free)
        self.slider_separation = PairSeparation()

    def training_step(self, batch: FaceBatch) -> None:
        config = self.config
        rates = config.learning_rate, config.discriminator_learning_rate
        for optimiser, rate in zip(self.trainer.optimizers, rates, strict=True):
            self.set_learning_rate([optimiser], rate, config.warm_up, config.decay_share)

        terms, predicted, reference = self.similarity_and_regularisation(batch)
        neutral = reference.identity[-self.pool_faces :].detach()
        self.pool.add(self.trainer.strategy.all_gather(neutral).reshape(-1, neutral.shape[1]))

        watched: dict[str, Tensor] = {}
        discriminator_loss = neutral.new_zeros(())
        if config.weights.adversarial and self.global_step >= config.discriminator_from_epoch * self.steps_per_epoch:
            real = self.pool.sample(len(predicted.identity))
            terms["adversarial"], discriminator_loss, accuracy = contest(self.discriminator, real, predicted.identity)
            watched = {"discriminator/loss": discriminator_loss, "discriminator/accuracy": accuracy}

        weighted = {name: getattr(config.weights, name) * term for name, term in terms.items()}
        total = torch.stack(list(weighted.values())).sum()
        self.manual_backward(total + discriminator_loss)

        if self.logs_this_step():
            watched |= {f"loss/{name}": term for name, term in terms.items()}
            watched |= {f"weighted_loss/{name}": term for name, term in {**weighted, "total": total}.items()}
            self.report(watched | self._health(predicted), self.global_step + 1)
        self.step_optimisers()

    def similarity_and_regularisation(self, batch: FaceBatch) -> Pass:
        """Eq. 9 and 10 without the adversarial term. The batch ends with the pool's faces."""
        predictor, photos = self.predictor, batch.images()
        seen, parts, colours = predictor.read(photos)
        count = len(photos)
        referenced = slice(-self.pool_faces if self.config.reference_faces == "pool" else 0, None)
        predicted = predictor.translator(seen.features, colours)
        reference = self.reference(seen.features[referenced], colours[referenced])

        # Both translators' characters are drawn and looked at as one batch: T_pred's, then T_ref's.
        both = FaceParams(*map(torch.cat, zip(predicted, reference, strict=True)))
        drawn = self.renderer(both, self.size)
        seen_again = predictor.observe(drawn.image)
        predicted_again = predictor.translator(seen_again.features[:count], colours)
        reference_again = self.reference(seen_again.features[count:], colours[referenced])

        def per_render(per_photo: Tensor) -> Tensor:
            return torch.cat([per_photo, per_photo[referenced]])

        def summed_over_translators(per_face: Tensor) -> Tensor:
            return per_face[:count].mean() + per_face[count:].mean()

        emphasis = per_render(losses.face_mask(parts)) if self.config.content_region == "face" else None
        looped = losses.loop_back(predicted, predicted_again, True), losses.loop_back(reference, reference_again, False)
        for_both = {
            "identity": losses.identity(per_render(seen.embedding), seen_again.embedding),
            "content": losses.content([*map(per_render, seen.content)], seen_again.content, emphasis),
            "landmarks": losses.landmarks(per_render(batch.landmarks), drawn.landmarks),
            "loop_back": torch.cat(looped),
            "slider_size": predictor.translator.prior.cost(both.identity),
            "pose_size": losses.size(both.pose),
        }
        terms = {name: summed_over_translators(term) for name, term in for_both.items()} | {
            "expression_size": losses.size(predicted.expression).mean(),
            "image_agreement": losses.distance(drawn.image[:count][referenced], drawn.image[count:]).mean(),
            "slider_agreement": losses.distance(predicted.identity[referenced], reference.identity).mean(),
        }
        return Pass(terms, predicted, reference)

    def _health(self, predicted: FaceParams) -> dict[str, Tensor]:
        networks = {
            "auxiliary": self.predictor.auxiliary or nn.Identity(),
            "translator": self.predictor.translator,
            "reference": self.reference,
            "discriminator": self.discriminator,
        }
        sliders = predicted.identity[:, self.renderer.rig.free]
        return {
            "sliders/spread": sliders.var(0).mean().sqrt(),
            "sliders/saturated": ((sliders - NEUTRAL_SLIDER).abs() > 0.48).float().mean(),
        } | {
            f"gradient_norm/{name}": nn.utils.get_total_norm(gradients)
            for name, network in networks.items()
            if (gradients := [parameter.grad for parameter in network.parameters() if parameter.grad is not None])
        }

    def validation_step(self, batch: FaceBatch) -> None:
        predicted = self.predictor(batch.images())
        self.landmark_error.update(self.renderer.landmarks(predicted), batch.landmarks)
        self.slider_recovery.update(predicted.identity, batch.sliders)
        self.slider_separation.update(predicted.identity - NEUTRAL_SLIDER, batch.person)

    def grid(self, batch: FaceBatch) -> Grid:
        expressive = self.predictor(batch.images())
        neutral = self.renderer.rig.neutral(len(batch.pixels))._replace(
            identity=expressive.identity, colours=expressive.colours
        )
        side = neutral._replace(pose=neutral.pose + neutral.pose.new_tensor(_SIDE_VIEW))
        shots = (expressive, "aligned"), (neutral, "aligned"), (side, "portrait")
        drawings = [self.renderer(params, _GRID_SIZE, view, supersample=2).image for params, view in shots]
        return Grid([batch.images()], drawings)

    def configure_optimizers(self) -> list[Optimizer]:
        trained = [p for p in (*self.predictor.parameters(), *self.reference.parameters()) if p.requires_grad]
        return [torch.optim.Adam(trained, fused=True), torch.optim.Adam(self.discriminator.parameters(), fused=True)]

    def bundle(self) -> Bundle:
        return self.predictor.bundle(self.size, self.licences)
