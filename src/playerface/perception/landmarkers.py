"""68 landmarks on roughly aligned crops."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from playerface.errors import PlayerfaceError
from playerface.perception.align import Landmarker
from playerface.perception.detect import Points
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
    """The paper's choice, and the teacher of our parser's landmark head."""

    size = 288  # dlib answers in whole pixels
    _BOX = (56, 85, 230, 259)  # where dlib's own detector frames an aligned face, on average

    def __init__(self, path: Path) -> None:
        try:
            import dlib

            self.predictor = dlib.shape_predictor(str(path))
        except ImportError as error:
            raise PlayerfaceError(f"{path}: dlib's predictor needs the `assets` extra") from error
        except RuntimeError as error:
            raise PlayerfaceError(f"{path}: missing, or not dlib's 68-point predictor") from error
        self.box = dlib.rectangle(*self._BOX)

    def __call__(self, crops: NDArray[np.uint8]) -> Points:
        pixels = [[(point.x, point.y) for point in self.predictor(crop, self.box).parts()] for crop in crops]
        return (np.array(pixels, np.float32) + 0.5) / self.size


def load_landmarker(source: str) -> Landmarker:
    """`source` is "shipped", a parser's bundle, or dlib's `.dat` file."""
    return DlibLandmarker(Path(source)) if source.endswith(".dat") else ParserLandmarker(load_parser(source))
