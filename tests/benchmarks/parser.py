"""Scores a parser on faces that it never trained on, beside a trivial baseline.

python tests/benchmarks/networks.py STORE... [--parser FILE]
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.parsing import PartOverlap
from playerface.perception.parser import load_parser
from playerface_data.batches import Faces
from playerface_data.sampling import Draw
from playerface_data.store import Split, Store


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
    options.add_argument("stores", type=Path, nargs="+")
    options.add_argument("--parser", default="shipped")
    arguments = options.parse_args()
    with torch.inference_mode():
        for root in arguments.stores:
            score_on_store(load_parser(arguments.parser), Store(root))
