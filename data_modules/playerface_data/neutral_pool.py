"""The "poker face pool": frontal, expressionless training faces, chosen from landmarks.

Attribute files, where a source has them, can only remove faces.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playerface_data.landmarks import NOSE_TIP, five_points
from playerface_data.store import Split, Store

POOL_SIZE = 5000  # as in the paper


class Cues(NamedTuple):
    """Per face, in distances between the eyes. Each grows away from a frontal poker face."""

    turn: NDArray[np.float32]
    nod: NDArray[np.float32]
    lip_gap: NDArray[np.float32]
    smile: NDArray[np.float32]
    squint: NDArray[np.float32]


# Set from the cues of CelebA training photos that are, and are not, labelled as smiling or open-mouthed.
_LIMITS = (0.14, 0.15, 0.04, 0.08, -0.08)
_FRONTAL_NOSE_HEIGHT = 0.55  # of the way from the eyes down to the mouth corners


def measure_cues(landmarks: NDArray[np.float32]) -> Cues:
    five = five_points(landmarks)
    eyes, mouth = five[:, :2].mean(1), five[:, 3:].mean(1)
    unit = np.linalg.norm(five[:, 0] - five[:, 1], axis=1)
    x, y = np.moveaxis((landmarks - eyes[:, None]) / unit[:, None, None], -1, 0)
    corner_lift = y[:, [62, 66]].mean(1) - y[:, [48, 54]].mean(1)
    return Cues(
        turn=np.abs(x[:, NOSE_TIP]),
        nod=np.abs(y[:, NOSE_TIP] * unit / (mouth - eyes)[:, 1] - _FRONTAL_NOSE_HEIGHT),
        lip_gap=(y[:, 65:68] - y[:, 61:64]).mean(1),
        smile=(x[:, 54] - x[:, 48] - 0.85) + 2 * corner_lift,
        squint=(y[:, [37, 38, 43, 44]] - y[:, [40, 41, 46, 47]]).mean(1),
    )


def is_calm(labels: np.ndarray) -> NDArray[np.bool_]:
    """For each of a store's labels, whether the face is frontal and expressionless."""
    still = (np.stack(measure_cues(labels["landmarks"]), 1) < _LIMITS).all(1)
    return still & (labels["smiling"] != 1) & (labels["mouth_open"] != 1)


def choose_pool(store: Store, size: int = POOL_SIZE) -> NDArray[np.int64]:
    """Rows of the store. A random few of those that pass: the very stillest would all have small mouths."""
    rows = store.rows(Split.TRAIN)
    return np.sort(np.random.default_rng(0).permutation(rows[is_calm(store.labels[rows])])[:size])
