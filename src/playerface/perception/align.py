"""A photo becomes an AlignedFace: detect, place 68 landmarks, and crop by those, which are steadier than the five."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from playerface.errors import PhotoError
from playerface.perception.detect import Detector, Points
from playerface_data.landmarks import TEMPLATE, five_points

# Mean distance between the detector's and the landmarker's five points, as a share of the frame.
_MOST_DISAGREEMENT = 0.05


class AlignedFace(NamedTuple):
    image: NDArray[np.uint8]  # [S, S, 3] RGB
    landmarks: Points  # [68, 2] in fractions of the frame
    to_frame: NDArray[np.float64]  # [2, 3], from the photo's pixels to fractions of the frame


class Landmarker(Protocol):
    size: int

    def __call__(self, crops: NDArray[np.uint8]) -> Points: ...


def fit_to_template(points: Points) -> NDArray[np.float64]:
    """The least-squares similarity transform, solved in the complex plane."""
    source, target = (xy.astype(np.float64) @ (1, 1j) for xy in (points, TEMPLATE))
    centred = source - source.mean()
    if np.abs(centred).max() < 1:
        raise PhotoError("the landmarks span less than two pixels")
    turn = np.vdot(centred, target) / np.vdot(centred, centred)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def transform(points: Points, matrix: NDArray[np.float64]) -> Points:
    return (points @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)


def crop(photo: NDArray[np.uint8], to_frame: NDArray[np.float64], size: int) -> NDArray[np.uint8]:
    shrink = size * np.hypot(*to_frame[0, :2])
    extent = photo.shape[1::-1]
    if shrink < 0.75:  # sampling alone would alias
        smaller = tuple(max(1, round(side * shrink)) for side in extent)
        photo = np.asarray(cv2.resize(photo, smaller, interpolation=cv2.INTER_AREA), np.uint8)
    return _warp(photo, extent, to_frame, size, cv2.INTER_LINEAR)


def crop_parts(
    parts: NDArray[np.uint8], photo: NDArray[np.uint8], to_frame: NDArray[np.float64], size: int
) -> NDArray[np.uint8]:
    return _warp(parts, photo.shape[1::-1], to_frame, size, cv2.INTER_NEAREST)


def _warp(
    pixels: NDArray[np.uint8], extent: Sequence[int], to_frame: NDArray[np.float64], size: int, interpolation: int
) -> NDArray[np.uint8]:
    """`pixels` cover a photo of this extent, at any resolution."""
    linear = size * to_frame[:, :2] * np.divide(extent, pixels.shape[1::-1])
    shift = size * to_frame[:, 2] + linear.sum(1) / 2 - 0.5  # OpenCV counts from the first pixel's centre
    matrix = np.column_stack([linear, shift])
    warped = cv2.warpAffine(pixels, matrix, (size, size), flags=interpolation, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)


def align_by_landmarks(photo: NDArray[np.uint8], landmarks: Points, size: int) -> AlignedFace:
    to_frame = fit_to_template(five_points(landmarks))
    return AlignedFace(crop(photo, to_frame, size), transform(landmarks, to_frame), to_frame)


class Aligner:
    def __init__(self, detector: Detector, landmarker: Landmarker) -> None:
        self.detector = detector
        self.landmarker = landmarker

    def __call__(self, photos: Sequence[NDArray[np.uint8]], size: int) -> list[AlignedFace | PhotoError]:
        """Per photo, its largest face or the reason why there is none."""
        results: list[AlignedFace | PhotoError] = [PhotoError("no face found") for _ in photos]
        detected = {index: points for index, points in enumerate(self.detector(photos)) if points is not None}
        aligned = self.around([photos[index] for index in detected], [*detected.values()], size) if detected else []
        for index, (face, trusted) in zip(detected, aligned, strict=True):
            doubt = PhotoError("the landmarks do not agree with the detector: a profile or a hidden face")
            results[index] = face if trusted else doubt
        return results

    def around(
        self, photos: Sequence[NDArray[np.uint8]], detected: Sequence[Points], size: int
    ) -> list[tuple[AlignedFace, bool]]:
        """Each face, and whether its landmarks agree with the detector; if not, it is cropped by the detector."""
        rough = [fit_to_template(points) for points in detected]
        crops = np.stack([crop(*pair, self.landmarker.size) for pair in zip(photos, rough, strict=True)])
        faces = []
        for photo, points, matrix, landmarks in zip(photos, detected, rough, self.landmarker(crops), strict=True):
            disagreement = np.linalg.norm(five_points(landmarks) - transform(points, matrix), axis=1).mean()
            if disagreement > _MOST_DISAGREEMENT:
                faces.append((AlignedFace(crop(photo, matrix, size), landmarks, matrix), False))
            else:
                to_photo = np.asarray(cv2.invertAffineTransform(matrix), np.float64)
                faces.append((align_by_landmarks(photo, transform(landmarks, to_photo), size), True))
        return faces
