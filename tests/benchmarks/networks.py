"""Scores frozen networks on data that they never trained on, each beside its trivial baseline.

python tests/benchmarks/networks.py --lfw FOLDER --stores STORE... [--recogniser FILE] [--parser FILE]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.parsing import PartOverlap
from playerface.perception.parser import load_parser
from playerface.perception.photo import read_photo
from playerface.perception.recogniser import load_recogniser
from playerface_data.batches import Faces
from playerface_data.landmarks import ARCFACE_MARGIN
from playerface_data.pictures import as_images
from playerface_data.sampling import Draw
from playerface_data.sources.photo import read_rows
from playerface_data.store import Split, Store


def ten_fold_accuracy(similarity, same):
    right = ((similarity > torch.linspace(-1, 1, 401)[:, None]) == same).float().view(401, 10, -1).mean(2)
    best_on_the_rest = (right.sum(1, keepdim=True) - right).argmax(0)
    return right[best_on_the_rest, range(10)].mean()


def score_on_lfw(recogniser, folder):
    """`folder` has pairs.txt and, at any depth, 112 px ArcFace crops under LFW's names."""
    paths = {path.stem: path for path in folder.rglob("*_[0-9][0-9][0-9][0-9].*")}
    rows = [row if len(row) == 4 else [*row[:2], row[0], row[2]] for row in read_rows(folder / "pairs.txt")[1:]]
    names = [f"{row[side]}_{int(row[side + 1]):04}" for row in rows for side in (0, 2)]
    unique, places = np.unique(names, return_inverse=True)
    embeddings, pixels = [], []
    for some in np.array_split(unique, 150):
        crops = as_images(torch.from_numpy(np.stack([read_photo(paths[name]) for name in some])))
        embeddings.append(recogniser(F.pad(crops, [ARCFACE_MARGIN] * 4)))
        pixels.append(F.avg_pool2d(crops, 7).flatten(1))
    same = torch.tensor([row[0] == row[2] for row in rows])
    for name, vectors in ("recogniser", torch.cat(embeddings)), ("raw pixels", torch.cat(pixels) - 0.5):
        similarity = F.cosine_similarity(vectors[places[0::2]], vectors[places[1::2]])
        print(f"LFW, no mirroring, {name}: {ten_fold_accuracy(similarity, same):.2%}")


def score_on_store(parser, store):
    labels, faces = store.labels["landmarks"], Faces([store], parser.size)
    never_trained_on = store.manifest.recipe["layout"] == "face-synthetics"
    rows = np.arange(len(store)) if never_trained_on else store.rows(Split.TEST)
    error, overlap = LandmarkError(torch.from_numpy(labels[store.rows(Split.TRAIN)]).mean(0)), PartOverlap()
    for some in np.array_split(rows, len(rows) // 32 + 1):
        batch = faces[[Draw(0, row) for row in some]]
        parsing = parser(batch.images())
        error.update(parsing.landmarks, batch.landmarks)
        overlap.update(parsing.parts(parser.size), batch.parts)
    scores = ", ".join(f"{name} {score:.4f}" for name, score in (error.compute() | overlap.compute()).items())
    print(f"{store.root}, {len(rows)} faces: {scores}")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--lfw", type=Path)
    options.add_argument("--stores", type=Path, nargs="*", default=[])
    options.add_argument("--recogniser", default="shipped")
    options.add_argument("--parser", default="shipped")
    arguments = options.parse_args()
    with torch.inference_mode():
        if arguments.lfw:
            score_on_lfw(load_recogniser(arguments.recogniser), arguments.lfw)
        for root in arguments.stores:
            score_on_store(load_parser(arguments.parser), Store(root))
