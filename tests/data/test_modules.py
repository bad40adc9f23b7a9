from types import SimpleNamespace

import numpy as np
import pytest
import torch

from playerface.rig import CharacterRenderer
from playerface_data import landmarks
from playerface_data.augment import AugmentConfig, Augmenter
from playerface_data.modules import DataConfig, FaceDataModule, NeutralPoolDataModule, PairDataModule
from playerface_data.neutral_pool import choose_pool
from playerface_data.parts import Part
from playerface_data.sampling import Companions
from playerface_data.store import Face, Split, StoreWriter


def module(kind, store, rank=0, ranks=1, step=0, **settings):
    data = kind(DataConfig(str(store.root), **{"size": 64, "batch_size": 4, "workers": 0, **settings}))
    data.trainer = SimpleNamespace(global_rank=rank, world_size=ranks, global_step=step)
    return data


def first(count, loader):
    return [batch for _, batch in zip(range(count), loader, strict=False)]


@pytest.mark.parametrize("seed", range(6))
def test_augmentation_keeps_landmarks_and_parts_on_their_pixels(seed):
    points = np.random.default_rng(0).uniform(0.3, 0.7, (68, 2)).astype(np.float32)
    points[36] = np.array([40.5, 50.5]) / 128
    image, parts = np.zeros((128, 128, 3), np.uint8), np.zeros((128, 128), np.uint8)
    image[48:53, 38:43], parts[48:53, 38:43] = 255, Part.RIGHT_EYE
    mirrored = seed % 2
    image, points, parts = Augmenter(AugmentConfig(mirrored, misalign=0.05))((image, points, parts), seed)
    centre = np.average(np.indices((128, 128))[::-1].reshape(2, -1), 1, image[..., 0].ravel()) + 0.5
    np.testing.assert_allclose(points[45 if mirrored else 36] * 128, centre, atol=0.15)
    assert parts[int(centre[1]), int(centre[0])] == (Part.LEFT_EYE if mirrored else Part.RIGHT_EYE)


def test_a_symmetric_face_is_its_own_mirror_image(default_rig):
    points = CharacterRenderer(default_rig).landmarks(default_rig.neutral())[0].numpy()
    np.testing.assert_allclose(points[landmarks.MIRRORED] * (-1, 1) + (2 * points[30, 0], 0), points, atol=2e-3)


def test_batches_depend_on_their_number_alone(rendered_store):
    augment = AugmentConfig(misalign=0.05, recolour=0.3, degrade=0.5, occlude=0.5, cut=0.5)
    whole = first(4, module(FaceDataModule, rendered_store, augment=augment).train_dataloader())
    resumed = first(2, module(FaceDataModule, rendered_store, step=2, augment=augment, workers=2).train_dataloader())
    assert all(torch.equal(one.pixels, other.pixels) for one, other in zip(whole[2:], resumed, strict=True))
    assert not torch.equal(whole[0].pixels, whole[1].pixels)


def test_ranks_cover_each_face_once(rendered_store):
    ranks = [module(FaceDataModule, rendered_store, rank, 2, batch_size=1) for rank in range(2)]
    training = rendered_store.rows(Split.TRAIN)
    seen = [int(batch.person) for data in ranks for batch in first(len(training) // 2, data.train_dataloader())]
    assert sorted(seen) == training.tolist()
    scored = [int(batch.person) for data in ranks for batch in data.val_dataloader()]
    assert sorted(scored) == rendered_store.rows(Split.VALIDATION).tolist()


def test_mixed_stores_keep_their_shares_and_their_people_apart(rendered_store):
    data = module(FaceDataModule, rendered_store, mixed_with=[str(rendered_store.root)], shares=[1, 3], batch_size=8)
    (batch,) = first(1, data.train_dataloader())
    assert (batch.person >= len(rendered_store)).tolist() == [False] * 2 + [True] * 6


def test_pokerface_batches_end_with_pool_faces(rendered_store):
    data = module(NeutralPoolDataModule, rendered_store, pool_batch_size=2)
    assert 0 < len(data.pool) < len(rendered_store) / 2
    for batch in first(5, data.train_dataloader()):
        assert len(batch.person) == 6
        assert set(batch.person[-2:].tolist()) <= set(data.pool)


def test_about_a_quarter_of_pairs_are_identical(rendered_store):
    data = module(PairDataModule, rendered_store)
    same = [draws[index] == draws[index + 4] for draws in map(data.batch, range(200)) for index in range(4)]
    assert np.mean(same) == pytest.approx(0.25, abs=0.05)


def test_the_pool_takes_only_frontal_poker_faces_of_the_training_split(default_rig, tmp_path):
    faces = default_rig.neutral(7)
    for row, name in enumerate(("lip_corner_pull", "jaw_open", "eye_close"), start=1):
        faces.expression[row, default_rig.expression_names.index(name)] = 1
    faces.pose[4, 4] = 0.35
    points, image = CharacterRenderer(default_rig).landmarks(faces).numpy(), np.zeros((32, 32, 3), np.uint8)
    writer = StoreWriter(tmp_path, 32, {})
    splits, smiling = [Split.TRAIN] * 6 + [Split.TEST], [-1] * 5 + [1, -1]
    writer.append([Face("", image, points[row], row, splits[row], smiling[row]) for row in range(7)])
    assert choose_pool(writer.finish()).tolist() == [0]


def test_a_paired_batch_shows_each_person_twice_before_the_pool(rendered_store):
    data = module(NeutralPoolDataModule, rendered_store, pairs=True, pool_batch_size=1)
    people = np.where(np.arange(96) < 72, np.arange(96) // 6, -1).astype(np.int32)
    rows = rendered_store.rows(Split.TRAIN)
    data.companions = [Companions(people, rows)]
    for number in range(40):
        *paired, pooled = data.batch(number)
        assert pooled.row in data.pool and len(paired) == 4
        for one, other in zip(paired[:2], paired[2:], strict=True):
            assert people[one.row] == people[other.row] and other.row in rows and one.seed != other.seed
            assert (one.row == other.row) == (people[one.row] < 0)
