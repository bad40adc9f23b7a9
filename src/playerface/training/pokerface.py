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
from playerface.character.appearance import Appearance, with_creases
from playerface.character.auxiliary import ParserAuxiliary, ResNetAuxiliary
from playerface.character.kinship import Kinship
from playerface.character.pairs import SmileLeak, same_person
from playerface.character.plausibility import Plausibility, neutral
from playerface.character.predictor import Predictor, PredictorConfig, frozen_networks
from playerface.character.translator import Translator
from playerface.errors import PlayerfaceError
from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.recognition import PairSeparation
from playerface.evaluation.sliders import SliderRecovery
from playerface.perception.parser import parser_bundle
from playerface.perception.recogniser import ARCFACE_WINDOW, recogniser_bundle
from playerface.perception.resnet import load_imagenet
from playerface.rig import CharacterRenderer, FaceParams, Rendering, load_rig, random_lighting
from playerface.rig.params import NEUTRAL_SLIDER
from playerface.training.folder import RunFolder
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
    vary_light: bool = False  # whether each render has a light and a background of its own
    reference_faces: Literal["pool", "all"] = "pool"  # which faces T_ref learns from
    discriminator_from_epoch: float = 1.0
    optimiser: Literal["adam", "muon"] = "adam"  # muon: for the translators' blocks, with Adam for the rest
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
        # The shipped networks change between releases, and a run goes on with those that it began with.
        if (begun := RunFolder(Path(experiment.run.dir)).bundle).exists():
            frozen = frozen_networks(begun, Bundle.load(begun, "pokerface"))
        else:
            frozen = [recogniser_bundle(config.recogniser), parser_bundle(config.parser)]
        self.predictor = predictor = Predictor(config.predictor, rig, *frozen)
        if isinstance(predictor.auxiliary, ResNetAuxiliary) and config.imagenet:
            load_imagenet(predictor.auxiliary.trunk)
        if isinstance(predictor.auxiliary, ParserAuxiliary):
            predictor.auxiliary.calibrate(data.training_landmarks())
        self.reference = Translator(predictor.feature_width, rig, config.predictor.translator, expressive=False)
        self.looks_again = bool(config.weights.content or config.weights.loop_back)
        self.needs_frame = self.looks_again or predictor.recogniser.window != ARCFACE_WINDOW
        self.plausibility = Plausibility(rig)
        if (config.weights.same_person or config.weights.smile_leak) and not experiment.data.pairs:
            raise PlayerfaceError("model.weights.same_person and smile_leak: need data.pairs=true")
        self.smile_leak = SmileLeak(rig) if config.weights.smile_leak else None
        self.kinship = Kinship(predictor.feature_width, predictor.recogniser.width) if config.weights.kinship else None
        self.discriminator = Discriminator(len(rig.slider_names))
        self.pool = NeutralPool(len(data.pool), len(rig.slider_names))
        self.landmark_error = LandmarkError(data.training_landmarks().mean(0))
        self.slider_recovery = SliderRecovery(rig.free)
        self.slider_separation = PairSeparation()

    def training_step(self, batch: FaceBatch) -> None:
        config = self.config
        rates = config.learning_rate, config.discriminator_learning_rate
        for optimiser, rate in zip(self.trainer.optimizers, (*rates, config.learning_rate), strict=False):
            self.set_learning_rate([optimiser], rate, config.warm_up, config.decay_share)

        terms, predicted, reference = self.similarity_and_regularisation(batch)
        calm = reference.identity[-self.pool_faces :].detach()
        self.pool.add(self.trainer.strategy.all_gather(calm).reshape(-1, calm.shape[1]))

        watched: dict[str, Tensor] = {}
        discriminator_loss = calm.new_zeros(())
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
        predictor, photos, weights = self.predictor, batch.images(), self.config.weights
        seen, parts, appearance = predictor.read(photos)
        count = len(photos)
        referenced = slice(-self.pool_faces if self.config.reference_faces == "pool" else 0, None)
        predicted = predictor.translator(seen.features, appearance)
        reference = self.reference(seen.features[referenced], appearance.rows(referenced))

        def per_render(per_photo: Tensor) -> Tensor:
            return torch.cat([per_photo, per_photo[referenced]])

        # Both translators' characters are drawn and looked at as one batch: T_pred's, then T_ref's.
        both = FaceParams(*map(torch.cat, zip(predicted, reference, strict=True)))
        drawn = self._draw(both)
        for_both = {
            "landmarks": losses.landmarks(per_render(batch.landmarks), drawn.landmarks),
            "slider_size": predictor.translator.prior.cost(both.identity),
            "pose_size": losses.size(both.pose),
        }
        if self.looks_again:
            embedding, content, features = predictor.observe(drawn.image)
            again = predictor.translator(features[:count], appearance)
            reference_again = self.reference(features[count:], appearance.rows(referenced))
            emphasis = per_render(losses.face_mask(parts)) if self.config.content_region == "face" else None
            for_both["content"] = losses.content([*map(per_render, seen.content)], content, emphasis)
            looped = losses.loop_back(predicted, again, True), losses.loop_back(reference, reference_again, False)
            for_both["loop_back"] = torch.cat(looped)
        else:
            embedding = predictor.recogniser(drawn.image)
        for_both["identity"] = losses.identity(per_render(seen.embedding), embedding)

        beyond_the_paper = {
            "appearance_change": lambda: Appearance(*map(per_render, appearance)).cost(both),
            "lumps": lambda: self.plausibility.lumps(both),
            "outline": lambda: self.plausibility.outline(both),
            "poker_face": lambda: self.plausibility.poker_face(both),
        }
        for_both |= {name: term() for name, term in beyond_the_paper.items() if getattr(weights, name)}
        terms = {name: term[:count].mean() + term[count:].mean() for name, term in for_both.items()} | {
            "expression_size": losses.size(predicted.expression).mean(),
            "image_agreement": losses.distance(drawn.image[:count][referenced], drawn.image[count:]).mean(),
            "slider_agreement": losses.distance(predicted.identity[referenced], reference.identity).mean(),
        }
        paired = predicted.rows(slice(-self.pool_faces))
        if weights.same_person:
            terms["same_person"] = same_person(predictor.rig, paired).mean()
        if self.kinship:
            terms["kinship"] = self.kinship(predictor.translator, seen.features)
        if self.smile_leak:
            terms["smile_leak"] = self.smile_leak(paired, batch.landmarks[: -self.pool_faces])
            self.smile_leak.leak.copy_(self.trainer.strategy.reduce(self.smile_leak.leak))
        return Pass(terms, predicted, reference)

    def _draw(self, characters: FaceParams) -> Rendering:
        count, lighting, background = len(characters.identity), None, None
        if self.predictor.stylist:
            characters = with_creases(self.renderer.rig, characters)
        if self.config.vary_light:
            lighting = random_lighting(count, torch.default_generator)
            background = torch.rand(count, 1, 1, 1, device=self.device)
        if self.needs_frame:
            return self.renderer(characters, self.size, "aligned", lighting, background)
        return self.renderer.face_in_frame(characters, lighting, background)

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
        front = neutral(expressive)
        side = front._replace(pose=front.pose + front.pose.new_tensor(_SIDE_VIEW))
        shots = (expressive, "aligned"), (front, "aligned"), (side, "portrait")
        drawings = [self.renderer(params, _GRID_SIZE, view, supersample=2).image for params, view in shots]
        return Grid([batch.images()], drawings)

    def configure_optimizers(self) -> list[Optimizer]:
        trained = [p for p in (*self.predictor.parameters(), *self.reference.parameters()) if p.requires_grad]
        blocks = (*self.predictor.translator.body.parameters(), *self.reference.body.parameters())
        matrices = [p for p in blocks if self.config.optimiser == "muon" and p.ndim == 2 and min(p.shape) > 16]
        rest = [p for p in trained if all(p is not matrix for matrix in matrices)]
        adams = [torch.optim.Adam(rest, fused=True), torch.optim.Adam(self.discriminator.parameters(), fused=True)]
        return [*adams, torch.optim.Muon(matrices, adjust_lr_fn="match_rms_adamw")] if matrices else [*adams]

    def bundle(self) -> Bundle:
        return self.predictor.bundle(self.size, self.licences)
