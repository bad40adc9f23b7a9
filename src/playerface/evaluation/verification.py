"""The paper's Table 1: whether two photos show one person, judged from their sliders alone."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat
from tqdm import tqdm

from playerface.character.predictor import TrainedPredictor
from playerface.character.sitting import Photographer
from playerface.errors import PhotoError, PlayerfaceError
from playerface.perception.layers import cpu_autocast, resize
from playerface.perception.photo import read_photo
from playerface.rig.params import NEUTRAL_SLIDER
from playerface_data.landmarks import ARCFACE_MARGIN, ARCFACE_SIZE
from playerface_data.pair_sets import FOLDS, PairSet
from playerface_data.pictures import as_images

PCA_DIMENSIONS = 128
_BATCH = 32


class TenFoldAccuracy(Metric):
    """face.evoLVe's protocol: each fold is scored with the threshold, and the PCA, of the other nine."""

    vectors: list[Tensor]
    same: list[Tensor]

    def __init__(self, pca: int = 0) -> None:
        super().__init__()
        self.pca = pca
        self.add_state("vectors", [], "cat")
        self.add_state("same", [], "cat")

    def update(self, vectors: Tensor, same: Tensor) -> None:
        """`vectors` is [pairs, 2, width]."""
        self.vectors.append(F.normalize(vectors, dim=-1))
        self.same.append(same)

    def compute(self) -> Tensor:
        vectors, same = dim_zero_cat(self.vectors), dim_zero_cat(self.same)
        thresholds, accuracies = torch.arange(400, device=same.device)[:, None] / 100, []
        for fold in torch.arange(len(same)).tensor_split(FOLDS):
            held_out = torch.zeros_like(same).index_fill(0, fold.to(same.device), True)
            first, second = self._projected(vectors, vectors[~held_out].flatten(0, 1)).unbind(1)
            right = (((first - second).square().sum(1) < thresholds) == same).float()
            accuracies.append(right[right[:, ~held_out].mean(1).argmax(), held_out].mean())
        return torch.stack(accuracies).mean()

    def _projected(self, vectors: Tensor, fitted_on: Tensor) -> Tensor:
        if not self.pca:
            return vectors
        axes = torch.linalg.eigh(fitted_on.T.cov()).eigenvectors[:, -self.pca :]
        return F.normalize((vectors - fitted_on.mean(0)) @ axes, dim=-1)


@torch.no_grad()
def verify(trained: TrainedPredictor, pair_set: PairSet) -> dict[str, float]:
    """Each picture's vector is added to its mirror image's."""
    predictor, size = trained
    untrained, described = _untrained(predictor.recogniser.width, int(predictor.rig.free.sum())), []
    for faces in _aligned(pair_set, size):
        both = torch.cat([faces, faces.flip(3)])
        with cpu_autocast():
            seen, _, appearance = predictor.read(both)
        sliders = predictor.translator(seen.features, appearance).identity[:, predictor.rig.free] - NEUTRAL_SLIDER
        pixels = F.adaptive_avg_pool2d(both, 16).flatten(1) - 0.5
        vectors = sliders, seen.embedding, untrained(seen.embedding), pixels
        described.append([vector.unflatten(0, (2, -1)).sum(0) for vector in vectors])
    scores = {}
    names = "sliders", "recogniser", "untrained_translator", "raw_pixels"
    for name, batches in zip(names, zip(*described, strict=True), strict=True):
        for suffix, pca in ("", 0), ("_with_pca", PCA_DIMENSIONS):
            metric = TenFoldAccuracy(pca)
            metric.update(torch.cat(batches)[pair_set.pairs], torch.from_numpy(pair_set.same))
            scores[name + suffix] = float(metric.compute())
    return scores


def _untrained(inputs: int, outputs: int) -> nn.Module:
    """A random perceptron keeps most of what the recogniser knows, so a score near its own proves nothing."""
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        widths = (inputs, 512), (512, 512), (512, outputs)
        first, second, third = (nn.Linear(*pair, bias=False) for pair in widths)
        return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), third)


def _aligned(pair_set: PairSet, size: int) -> Iterator[Tensor]:
    """A picture of 112 pixels is taken to be an ArcFace crop; in any other the face is found."""
    photographer = Photographer()

    def frame(picture: Path | bytes) -> NDArray[np.uint8]:
        try:
            photo = read_photo(picture if isinstance(picture, Path) else io.BytesIO(picture))
            if photo.shape[:2] != (ARCFACE_SIZE, ARCFACE_SIZE):
                return photographer.central_face(photo).image
        except PhotoError as error:
            raise PlayerfaceError(f"{picture if isinstance(picture, Path) else pair_set.name}: {error}") from error
        return np.pad(photo, [(ARCFACE_MARGIN,) * 2] * 2 + [(0, 0)], "edge")

    for start in tqdm(range(0, len(pair_set.pictures), _BATCH), desc=pair_set.name, unit="batch", disable=None):
        frames = np.stack([frame(picture) for picture in pair_set.pictures[start : start + _BATCH]])
        yield resize(as_images(torch.from_numpy(frames)), size, size)
