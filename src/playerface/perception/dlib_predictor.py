"""dlib's 68-point predictor: the paper's landmarks, our parser's teacher, and a new rig's first landmarks."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playerface.errors import PlayerfaceError


class DlibPredictor:
    def __init__(self, model: Path) -> None:
        try:
            import dlib
        except ImportError as error:
            raise PlayerfaceError(f"{model}: dlib's predictor needs dlib: pip install dlib-bin") from error
        try:
            self._fit = dlib.shape_predictor(str(model))
        except RuntimeError as error:
            raise PlayerfaceError(f"{model}: not dlib's 68-point predictor (Debian's libdlib-data holds it)") from error
        self._detect, self._rectangle = dlib.get_frontal_face_detector(), dlib.rectangle

    def __call__(self, picture: NDArray[np.uint8]) -> NDArray[np.float64] | None:
        """The landmarks of the face that dlib's own detector finds, if any."""
        boxes = self._detect(picture)
        if not boxes:
            return None
        return self.within(picture, (boxes[0].left(), boxes[0].top(), boxes[0].right(), boxes[0].bottom()))

    def within(self, picture: NDArray[np.uint8], box: tuple[int, int, int, int]) -> NDArray[np.float64]:
        """[68, 2] in fractions of the picture, for the face in a box of left, top, right and bottom."""
        points = self._fit(picture, self._rectangle(*box)).parts()
        return (np.array([(point.x, point.y) for point in points]) + 0.5) / picture.shape[1::-1]
