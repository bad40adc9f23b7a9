"""Rows of stores become tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from playerface_data.augment import Augmenter, Sample
from playerface_data.parts import UNLABELLED
from playerface_data.pictures import as_images
from playerface_data.sampling import Draw
from playerface_data.store import UNKNOWN, Store


class FaceBatch(NamedTuple):
    pixels: Tensor  # [B, S, S, 3] uint8, a quarter of the bytes to move to the device
    landmarks: Tensor  # [B, 68, 2]
    parts: Tensor  # [B, S, S] uint8, UNLABELLED where the store has none
    person: Tensor  # [B], numbered across all stores, or UNKNOWN
    sliders: Tensor  # [B, sliders] if every face was rendered from known ones, else [B, 0]

    def images(self) -> Tensor:
        return as_images(self.pixels)


class Faces(Dataset[FaceBatch]):
    """Indexed by a whole batch of draws."""

    def __init__(self, stores: Sequence[Store], size: int, augmenter: Augmenter | None = None) -> None:
        self.stores, self.size, self.augmenter = stores, size, augmenter
        self.first_person = np.cumsum([0, *(store.labels["person"].max() + 1 for store in stores)])

    def __getitem__(self, draws: Sequence[Draw]) -> FaceBatch:
        columns = zip(*map(self._sample, draws), strict=True)
        pixels, landmarks, parts = (torch.from_numpy(np.stack(column)) for column in columns)
        known = [column[draw.row] for draw in draws if (column := self.stores[draw.store].sliders) is not None]
        sliders = torch.from_numpy(np.stack(known)) if len(known) == len(draws) else torch.empty(len(draws), 0)
        return FaceBatch(pixels, landmarks, parts, torch.tensor([self._person(draw) for draw in draws]), sliders)

    def _person(self, draw: Draw) -> int:
        person = int(self.stores[draw.store].labels["person"][draw.row])
        return UNKNOWN if person == UNKNOWN else person + int(self.first_person[draw.store])

    def _sample(self, draw: Draw) -> Sample:
        store, shape = self.stores[draw.store], (self.size, self.size)
        image = np.asarray(cv2.resize(store.images[draw.row], shape, interpolation=cv2.INTER_AREA), np.uint8)
        parts = np.full(shape, UNLABELLED, np.uint8)
        if store.parts is not None:
            cv2.resize(store.parts[draw.row], shape, parts, interpolation=cv2.INTER_NEAREST_EXACT)
        sample = image, store.labels["landmarks"][draw.row].copy(), parts
        return self.augmenter(sample, draw.seed) if self.augmenter else sample
