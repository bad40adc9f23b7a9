"""The DataModules. Training batches are numbered and endless; the run decides when to stop."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from playerface_data.augment import AugmentConfig, Augmenter
from playerface_data.batches import FaceBatch, Faces
from playerface_data.errors import DataError
from playerface_data.neutral_pool import POOL_SIZE, choose_pool
from playerface_data.sampling import Companions, Draw, Stream, apportion
from playerface_data.store import Split, Store


@dataclass(frozen=True)
class DataConfig:
    root: str = ""  # a prepared store
    rendered_faces: int = 0  # with no `root`, the run renders this many of the rig's random people
    mixed_with: list[str] = field(default_factory=list)  # further stores; validation uses `root` alone
    shares: list[float] = field(default_factory=list)  # of each batch, per store; by default their sizes
    size: int = 256
    batch_size: int = 16  # per process
    pairs: bool = False  # whether the second half of a batch shows the people of the first half again
    pool_batch_size: int = 8  # neutral faces added to each batch, where a model has a pool
    pool_size: int = POOL_SIZE
    validation_faces: int = 2048  # at most
    workers: int = 4  # per process
    augment: AugmentConfig = field(default_factory=AugmentConfig)

    def __post_init__(self) -> None:
        stores = 1 + len(self.mixed_with)
        if self.shares and (len(self.shares) != stores or min(self.shares) <= 0):
            raise DataError(f"data.shares: needs one positive number for each of the {stores} stores")
        if self.pairs and self.batch_size % 2:
            raise DataError("data.batch_size: must be even with data.pairs")
        limits = {"batch_size": stores * (1 + self.pairs), "pool_batch_size": 1, "validation_faces": 2, "size": 32}
        for name, least in limits.items():
            if getattr(self, name) < least:
                raise DataError(f"data.{name}: must be at least {least}")


class FaceDataModule(LightningDataModule):
    def __init__(self, config: DataConfig, seed: int = 0) -> None:
        super().__init__()
        self.config, self.seed = config, seed
        self.stores = [Store(Path(root)) for root in (config.root, *config.mixed_with)]
        rows = [self._rows(store, Split.TRAIN) for store in self.stores]
        counts = apportion(config.batch_size // (1 + config.pairs), config.shares or [len(some) for some in rows])
        self.streams: list[Stream] = []
        for store, (some, count) in enumerate(zip(rows, counts, strict=True)):
            self._add_stream(store, some, count)
        people = (store.labels["person"] for store in self.stores)
        self.companions = list(map(Companions, people, rows)) if config.pairs else None
        self.training_faces = sum(map(len, rows))
        held_out = self._rows(self.stores[0], Split.VALIDATION)
        self.validation_rows = np.random.default_rng(0).permutation(held_out)[: config.validation_faces]
        self.plain = Faces(self.stores, config.size)

    @property
    def people(self) -> int:
        return int(self.plain.first_person[-1])

    @property
    def licences(self) -> list[str]:
        return [f"data: the terms of its {store.manifest.recipe['layout']} pictures" for store in self.stores]

    def training_landmarks(self) -> torch.Tensor:
        store = self.stores[0]
        return torch.from_numpy(store.labels["landmarks"][store.rows(Split.TRAIN)])

    def batch(self, number: int) -> list[Draw]:
        streams = [stream.batch(number) for stream in self.streams]
        draws = [*itertools.chain(*streams[: len(self.stores)])]
        if self.companions:
            draws += [self.companions[draw.store].of(draw) for draw in draws]
        return [*draws, *itertools.chain(*streams[len(self.stores) :])]

    def showcase(self, count: int) -> FaceBatch:
        """The same validation faces every time."""
        return self.plain[[Draw(0, row) for row in self.validation_rows[:count]]]

    def train_dataloader(self) -> DataLoader[FaceBatch]:
        faces = Faces(self.stores, self.config.size, Augmenter(self.config.augment))
        return self._loader(faces, self._training_batches())

    def val_dataloader(self) -> DataLoader[FaceBatch]:
        rank, ranks = self._place()
        # Ranks may get unequal counts: padding them would score some faces twice.
        draws, size = [Draw(0, row) for row in self.validation_rows[rank::ranks]], self.config.batch_size
        return self._loader(self.plain, [draws[start : start + size] for start in range(0, len(draws), size)])

    def _training_batches(self) -> Iterator[list[Draw]]:
        rank, ranks = self._place()
        for step in itertools.count(self.trainer.global_step if self.trainer else 0):
            yield self.batch(step * ranks + rank)

    def _place(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    def _add_stream(self, store: int, rows: NDArray[np.int64], per_batch: int) -> None:
        self.streams.append(Stream(store, rows, per_batch, (self.seed, len(self.streams))))

    def _loader(self, faces: Faces, batches: Iterable[list[Draw]]) -> DataLoader[FaceBatch]:
        cv2.setNumThreads(0)  # its pool would compete with torch's, and does not survive a fork
        return DataLoader(
            faces,
            batch_size=None,
            sampler=batches,
            num_workers=self.config.workers,
            pin_memory=torch.cuda.is_available(),
            generator=torch.Generator(),  # leaves the global random state alone
        )

    @staticmethod
    def _rows(store: Store, split: Split) -> NDArray[np.int64]:
        if not len(rows := store.rows(split)):
            raise DataError(f"{store.root}: has no {split.name.lower()} faces; prepare it from more people")
        return rows


class NeutralPoolDataModule(FaceDataModule):
    """For PokerFace-GAN: each training batch ends with `pool_batch_size` frontal, expressionless faces."""

    def __init__(self, config: DataConfig, seed: int = 0) -> None:
        super().__init__(config, seed)
        self.pool = choose_pool(self.stores[0], config.pool_size)
        if not len(self.pool):
            raise DataError(f"{config.root}: no training face is frontal and expressionless; add some that are")
        self._add_stream(0, self.pool, config.pool_batch_size)


class PairDataModule(FaceDataModule):
    """For face swapping: a training batch is `batch_size` sources, then as many targets, some of them identical."""

    def __init__(self, config: DataConfig, seed: int = 0, identical_share: float = 0.25) -> None:
        super().__init__(config, seed)
        self.identical_share = identical_share

    def batch(self, number: int) -> list[Draw]:
        sources, others = super().batch(2 * number), super().batch(2 * number + 1)
        random = np.random.default_rng([self.seed, number])
        random.shuffle(others)  # pairs cross the stores
        same = random.random(len(sources)) < self.identical_share
        return sources + [pair[0] if twin else pair[1] for twin, *pair in zip(same, sources, others, strict=True)]
