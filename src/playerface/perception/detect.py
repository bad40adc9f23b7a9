"""Detectors find the largest face's five points: eyes, nose tip and mouth corners, in pixels from the corner."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from facenet_pytorch import MTCNN
from numpy.typing import NDArray

from playerface.errors import PlayerfaceError
from playerface.perception.weights import locate

Points = NDArray[np.float32]
Detector = Callable[[Sequence[NDArray[np.uint8]]], list[Points | None]]


def eye_to_mouth(points: Points) -> float:
    """A face's size, which hardly changes as it turns."""
    return float(np.linalg.norm(points[:2].mean(0) - points[3:].mean(0)))


class _Search(NamedTuple):
    canvas: int
    fill: float  # the share of the canvas that the picture's longer side takes
    smallest_face: int
    thresholds: tuple[float, float, float] = (0.6, 0.7, 0.9)


class MtcnnDetector:
    # Most photos are portraits, which a thumbnail settles; only the rest pay for a finer search. Each keeps a
    # margin, since MTCNN misplaces the points of a face whose box leaves the picture.
    _SEARCHES = (
        _Search(216, 0.7, 54, (0.9, 0.98, 0.98)),
        _Search(192, 0.5, 32),
        _Search(576, 0.85, 20),
        _Search(1664, 0.92, 24),
    )

    _CROWD = _Search(480, 0.85, 22, (0.7, 0.8, 0.97))

    def __init__(self) -> None:
        self.network = MTCNN().to(memory_format=torch.channels_last)  # pooling is several times faster so

    def __call__(self, photos: Sequence[NDArray[np.uint8]]) -> list[Points | None]:
        return [faces[0] if faces else None for faces in self._first_finds(photos)]

    def everyone(self, photo: NDArray[np.uint8]) -> list[Points]:
        """The search that settles a portrait overlooks smaller faces, so a finer one adds those."""
        (faces,), (crowd,) = self._first_finds([photo]), self._search([photo], self._CROWD)
        return faces + [
            new for new in crowd if all(np.abs(new - known).mean() > eye_to_mouth(known) / 2 for known in faces)
        ]

    def _first_finds(self, photos: Sequence[NDArray[np.uint8]]) -> list[list[Points]]:
        found: list[list[Points]] = [[] for _ in photos]
        for search in self._SEARCHES:
            # A search that would enlarge a photo more than fivefold has nothing new to find in it.
            pending = [
                index
                for index, photo in enumerate(photos)
                if not found[index] and search.canvas * search.fill <= max(5 * max(photo.shape), 160)
            ]
            together = max(1, 2**21 // search.canvas**2)
            for start in range(0, len(pending), together):
                indices = pending[start : start + together]
                for index, points in zip(indices, self._search([photos[i] for i in indices], search), strict=True):
                    found[index] = points
        return found

    def _search(self, photos: Sequence[NDArray[np.uint8]], search: _Search) -> list[list[Points]]:
        canvases = np.zeros((len(photos), search.canvas, search.canvas, 3), np.uint8)
        placements = []
        for canvas, photo in zip(canvases, photos, strict=True):
            extent = np.array(photo.shape[1::-1])
            width, height = scaled = np.maximum(1, extent * search.canvas * search.fill / extent.max()).astype(int)
            left, top = corner = (search.canvas - scaled) // 2
            canvas[top : top + height, left : left + width] = cv2.resize(
                photo, (width, height), interpolation=cv2.INTER_AREA
            )
            placements.append((corner, extent / scaled))
        self.network.min_face_size, self.network.thresholds = search.smallest_face, search.thresholds
        _, _, faces = self.network.detect(canvases, landmarks=True)  # largest first
        return [
            [] if points is None else [*((points.astype(np.float32) + 0.5 - corner) * scale).astype(np.float32)]
            for points, (corner, scale) in zip(faces, placements, strict=True)
        ]


class InsightfaceDetector:
    """SCRFD from insightface's buffalo_l pack: slower on a CPU, better on profiles."""

    def __init__(self) -> None:
        try:
            from insightface.model_zoo import get_model
        except ImportError as error:
            raise PlayerfaceError(f"the insightface detector needs the `insightface` extra ({error})") from error
        self.network = get_model(str(locate("scrfd")))
        self.network.prepare(ctx_id=0, input_size=(640, 640))

    def __call__(self, photos: Sequence[NDArray[np.uint8]]) -> list[Points | None]:
        faces = (self.network.detect(photo[..., ::-1], max_num=1, metric="max")[1] for photo in photos)
        return [points[0].astype(np.float32) + 0.5 if len(points) else None for points in faces]


DETECTORS: dict[str, Callable[[], Detector]] = {"mtcnn": MtcnnDetector, "insightface": InsightfaceDetector}
