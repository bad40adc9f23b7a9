"""Recognisers that score a finished picture. A fair judge was never a loss."""

import importlib.util
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from playerface.character.sitting import Photographer
from playerface.errors import PhotoError, PlayerfaceError
from playerface.perception.recogniser import load_recogniser
from playerface_data.pictures import as_images

# From a whole picture to an embedding, which is NaN if it finds no face.
Judge = Callable[[NDArray[np.uint8]], Tensor]


class DlibJudge:
    """dlib's ResNet, with its own detector and alignment."""

    def __init__(self) -> None:
        # Importing the models' package would need pkg_resources.
        models = importlib.util.find_spec("face_recognition_models")
        if models is None or models.origin is None or importlib.util.find_spec("dlib") is None:
            raise PlayerfaceError("the dlib judge needs: pip install dlib-bin face-recognition-models")
        import dlib

        folder = Path(models.origin).parent / "models"
        self.detect = dlib.get_frontal_face_detector()
        self.place = dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat"))
        self.network = dlib.face_recognition_model_v1(str(folder / "dlib_face_recognition_resnet_model_v1.dat"))

    def __call__(self, picture: NDArray[np.uint8]) -> Tensor:
        boxes = self.detect(picture) or self.detect(picture, 1)
        if not boxes:
            return torch.full((128,), torch.nan)
        points = self.place(picture, max(boxes, key=lambda box: box.area()))
        return torch.tensor(list(self.network.compute_face_descriptor(picture, points)))


class NetworkJudge:
    def __init__(self, source: str) -> None:
        self.recogniser, self.photographer = load_recogniser(source), Photographer()

    def __call__(self, picture: NDArray[np.uint8]) -> Tensor:
        try:
            face = self.photographer.central_face(picture)
        except PhotoError:
            return torch.full((self.recogniser.width,), torch.nan)
        return self.recogniser(as_images(torch.from_numpy(face.image[None])))[0]


def load_judge(source: str) -> Judge:
    """`source` is "dlib", or any recogniser."""
    return DlibJudge() if source == "dlib" else NetworkJudge(source)
