"""Random changes to a face that keep its landmarks and parts true."""

import os
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from playerface_data import landmarks, parts

os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")  # importing it would otherwise call out to PyPI
import albumentations as A

Sample = tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.uint8]]  # image, landmarks, parts
_DEEPEST_CUT = 0.33  # of the frame, from any side


@dataclass(frozen=True)
class AugmentConfig:
    mirror: float = 0.5  # chance
    misalign: float = 0.0  # greatest shift as a share of the frame; zoom and turn grow with it
    recolour: float = 0.0  # greatest relative change of brightness, contrast and saturation
    degrade: float = 0.0  # chance of blur, compression or grey
    occlude: float = 0.0  # chance of a random patch
    cut: float = 0.0  # chance of looking like a tightly cropped photo, whose border alignment has smeared outwards


class Augmenter:
    def __init__(self, config: AugmentConfig) -> None:
        self.mirror, self.cut = config.mirror, config.cut
        shift, colour = config.misalign, config.recolour
        steps = [
            A.Affine(
                scale=(1 - 2 * shift, 1 + 2 * shift),
                translate_percent=(-shift, shift),
                rotate=(-180 * shift, 180 * shift),
                keep_ratio=True,
                border_mode=cv2.BORDER_REPLICATE,
                p=0.9 * bool(shift),
            ),
            A.ColorJitter(colour, colour, colour, colour / 10, p=0.7 * bool(colour)),
            A.OneOf(
                [A.GaussianBlur(sigma_limit=(0.4, 1.5)), A.ImageCompression(quality_range=(25, 80)), A.ToGray()],
                p=config.degrade,
            ),
            A.CoarseDropout((1, 2), (0.1, 0.3), (0.1, 0.3), fill="random_uniform", p=config.occlude),
        ]
        steps = [step for step in steps if step.p]
        keypoints = A.KeypointParams("xy", remove_invisible=False)  # dropping one would renumber the rest
        self.pipeline = A.Compose(steps, keypoint_params=keypoints, strict=True) if steps else None

    def __call__(self, sample: Sample, seed: int) -> Sample:
        image, points, labels = sample
        random = np.random.default_rng(seed)
        if random.random() < self.mirror:
            image, labels = np.ascontiguousarray(image[:, ::-1]), parts.MIRRORED[labels[:, ::-1]]
            points = (points[landmarks.MIRRORED] * (-1, 1) + (1, 0)).astype(np.float32)
        if random.random() < self.cut:
            margins = random.integers(int(_DEEPEST_CUT * len(image)), size=(2, 2))
            kept = tuple(slice(before, len(image) - after) for before, after in margins)
            image = np.pad(image[kept], [*margins, (0, 0)], "edge")
            labels = np.pad(labels[kept], margins, constant_values=parts.UNLABELLED)
        if self.pipeline is None:
            return image, points, labels
        # Its generators are private, so without this every worker would draw the same changes.
        self.pipeline.set_random_seed(int(random.integers(2**31)))
        side = len(image)
        changed = self.pipeline(image=image, mask=labels, keypoints=points * side - 0.5)
        return changed["image"], ((changed["keypoints"] + 0.5) / side).astype(np.float32), changed["mask"]
