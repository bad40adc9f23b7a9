"""68 landmarks on roughly aligned crops."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from playerface.perception.align import Landmarker
from playerface.perception.detect import Points
from playerface.perception.dlib_predictor import DlibPredictor
from playerface.perception.parser import Parser, load_parser
from playerface_data.pictures import as_images


class ParserLandmarker:
    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.size = parser.size

    @torch.inference_mode()
    def __call__(self, crops: NDArray[np.uint8]) -> Points:
        return self.parser(as_images(torch.from_numpy(crops))).landmarks.numpy()


class DlibLandmarker:
    size = 288  # dlib answers in whole pixels
    _BOX = (56, 85, 230, 259)  # where dlib's own detector frames an aligned face, on average

    def __init__(self, path: Path) -> None:
        self.predictor = DlibPredictor(path)

    def __call__(self, crops: NDArray[np.uint8]) -> Points:
        return np.array([self.predictor.within(crop, self._BOX) for crop in crops], np.float32)


def load_landmarker(source: str) -> Landmarker:
    """`source` is "shipped", a parser's bundle, or dlib's `.dat` file."""
    return DlibLandmarker(Path(source)) if source.endswith(".dat") else ParserLandmarker(load_parser(source))
