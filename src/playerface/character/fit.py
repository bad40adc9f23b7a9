"""A short optimisation of one character against photos of its player."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from playerface.character import losses
from playerface.character.appearance import Appearance, code_size, with_creases
from playerface.character.plausibility import Plausibility, measure_features, neutral
from playerface.character.prior import SliderPrior
from playerface.perception.layers import cpu_autocast
from playerface.perception.recogniser import ARCFACE_WINDOW, Recogniser
from playerface.rig import CharacterRenderer, FaceParams, random_lighting
from playerface_data.landmarks import FRAME_SIZE

_POSE_RATE, _EXPRESSION_RATE = 0.015, 0.25
_DARKEST = 1e-3  # colours are compared by their logarithms, and a locked one may be black


@dataclass(frozen=True)
class FitConfig:
    steps: int = 72
    learning_rate: float = 0.2
    front_share: float = 0.75  # of the steps draw the neutral face from the front, the rest draw it as in the photo
    landmarks: float = 12.0
    slider_size: float = 3.0
    lumps: float = 0.15
    outline: float = 0.15
    poker_face: float = 0.05
    mouth_width: float = 0.05  # for each squared millimetre from the start's, which knows a smile from a wide mouth
    appearance_change: float = 0.12
    expression_size: float = 0.8


def holding(locked: FaceParams, held: FaceParams, params: FaceParams) -> FaceParams:
    """`params`, but with the values of `held` wherever the booleans of `locked` are true."""
    return FaceParams(*map(torch.where, locked, held, params))


def descend(rates: dict[Tensor, float], steps: int, loss: Callable[[int], Tensor]) -> None:
    """Adam, slowing to a halt over the second half."""
    groups = [{"params": [tensor.requires_grad_()], "lr": rate} for tensor, rate in rates.items()]
    optimiser = torch.optim.Adam(groups, betas=(0.8, 0.95), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1.0, 2 * (1 - step / steps)))
    with torch.enable_grad():
        for step in range(steps):
            optimiser.zero_grad()
            loss(step).backward()
            optimiser.step()
            schedule.step()
    for tensor in rates:
        tensor.requires_grad_(False)


def pose_like(renderer: CharacterRenderer, start: FaceParams, landmarks: Tensor, steps: int = 50) -> FaceParams:
    """The same characters, with the pose and expression that best meet the landmarks."""
    pose, expression = start.pose.clone(), start.expression.logit(0.03)

    def loss(_: int) -> Tensor:
        params = start._replace(pose=pose, expression=expression.sigmoid())
        miss = losses.landmarks(landmarks, renderer.landmarks(params))
        return (miss + 0.04 * losses.size(params.expression)).sum()

    descend({pose: 2 * _POSE_RATE, expression: _EXPRESSION_RATE}, steps, loss)
    return start._replace(pose=pose.clamp(-1, 1), expression=expression.sigmoid())


class Fitter:
    def __init__(self, renderer: CharacterRenderer, recogniser: Recogniser, config: FitConfig | None = None) -> None:
        self.renderer, self.recogniser, self.config = renderer, recogniser, config or FitConfig()
        self.prior, self.plausibility = SliderPrior(renderer.rig, "people"), Plausibility(renderer.rig)

    def __call__(
        self,
        start: FaceParams,
        photos: Tensor,
        landmarks: Tensor,
        worths: Sequence[float],
        locked: FaceParams | None = None,
    ) -> FaceParams:
        """`start` has a row for each aligned photo: all of one character, each with its own pose and expression.

        `locked` is one row of booleans. Those values stay exactly as they start, and the rest make up for them.
        """
        config, rig = self.config, self.renderer.rig
        with cpu_autocast():
            wanted = torch.stack([self.recogniser(photos), self.recogniser(photos.flip(3))])
        overall = torch.nn.functional.normalize(torch.tensor(worths) @ wanted.sum(0), dim=0)
        first = start.rows(slice(1))
        appearance = Appearance(first.colours.clamp_min(_DARKEST), first.traits)
        width = measure_features(rig, first).mouth_width
        shape, look = torch.zeros_like(first.identity), torch.zeros(1, code_size(rig))
        pose, expression = start.pose.clone(), start.expression.logit(0.01)
        generator = torch.Generator().manual_seed(0)
        turns = torch.tensor(worths).multinomial(config.steps, True, generator=generator).tolist()

        def character(rows: slice) -> FaceParams:
            identity = self.prior.sliders(shape, first.identity)
            shared = identity, *appearance.refined(look)
            identity, colours, traits = (values.expand(len(pose[rows]), *values.shape[1:]) for values in shared)
            params = FaceParams(identity, expression[rows].sigmoid(), pose[rows].clamp(-1, 1), colours, traits)
            return params if locked is None else holding(locked, start.rows(rows), params)

        def loss(step: int) -> Tensor:
            photo = turns[step]
            params = character(slice(photo, photo + 1))
            # Light, place and side change all the time, or the fit would find patterns that only fool the recogniser.
            from_front = int((step + 1) * config.front_share) > int(step * config.front_share)
            shown = neutral(params) if from_front else with_creases(rig, params)
            shown = shown._replace(pose=shown.pose + 0.012 * torch.randn(6, generator=generator))
            mirrored = int(torch.randint(2, (), generator=generator))
            image = self._draw(shown, generator)
            with cpu_autocast():
                found = self.recogniser(image.flip(3) if mirrored else image)
            terms = {
                "landmarks": losses.landmarks(landmarks[photo, None], self.renderer.landmarks(params)),
                "slider_size": self.prior.cost(params.identity),
                "lumps": self.plausibility.lumps(params),
                "outline": self.plausibility.outline(params),
                "poker_face": self.plausibility.poker_face(params),
                "mouth_width": (measure_features(rig, params).mouth_width - width).square(),
                "appearance_change": appearance.cost(params._replace(colours=params.colours.clamp_min(_DARKEST))),
                "expression_size": losses.size(params.expression),
            }
            unlike = losses.identity(overall if from_front else wanted[mirrored, photo], found)
            return (unlike + sum(getattr(config, name) * term for name, term in terms.items())).sum()

        rate = config.learning_rate
        descend({shape: rate, look: rate, pose: _POSE_RATE / 3, expression: _EXPRESSION_RATE / 3}, config.steps, loss)
        return character(slice(None))

    def _draw(self, params: FaceParams, generator: torch.Generator) -> Tensor:
        lighting, background = random_lighting(1, generator), torch.rand((), generator=generator)
        if self.recogniser.window == ARCFACE_WINDOW:
            return self.renderer.face_in_frame(params, lighting, background).image
        return self.renderer(params, FRAME_SIZE, "aligned", lighting, background).image
