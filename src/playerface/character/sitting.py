"""One photo of the player: which face it is, and what about it will make for a poor character."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from playerface.errors import PhotoError
from playerface.perception.align import AlignedFace, Aligner, crop
from playerface.perception.detect import MtcnnDetector, Points, eye_to_mouth
from playerface.perception.landmarkers import ParserLandmarker
from playerface.perception.parser import load_parser
from playerface.perception.photo import read_photo
from playerface_data.landmarks import FRAME_SIZE
from playerface_data.neutral_pool import measure_cues
from playerface_data.parts import Part
from playerface_data.pictures import as_images

_TINY_FACE = 22  # pixels from the eyes down to the mouth
_PROFILE = 0.47  # the distance between the eyes over that length, at a turn of about 55 degrees
_SHUT_EYES, _NARROW_EYES, _LEAST_EYE_AREA = -0.055, -0.095, 0.0018


class Sitting(NamedTuple):
    photo: NDArray[np.uint8]
    face: AlignedFace
    digest: str  # of the file, and of which of its faces this is
    warnings: list[str]
    worth: float  # beside other photos of the person: 1 for a large, calm face from the front

    def image(self, size: int = FRAME_SIZE) -> Tensor:
        """[1, 3, size, size]: the aligned frame."""
        return as_images(torch.from_numpy(crop(self.photo, self.face.to_frame, size)[None]))

    def landmarks(self) -> Tensor:
        return torch.from_numpy(self.face.landmarks[None])


class Photographer:
    def __init__(self) -> None:
        self.detector, self.parser = MtcnnDetector(), load_parser()
        self.aligner = Aligner(self.detector, ParserLandmarker(self.parser))

    def __call__(self, path: Path, number: int | None = None) -> Sitting:
        """The largest face, or the one with this number, counting from 1 at the left."""
        return self.sitting(read_photo(path), number, path.read_bytes())

    def central_face(self, photo: NDArray[np.uint8]) -> AlignedFace:
        """As data sets mean it: a bystander's may be larger."""
        middle = np.array(photo.shape[1::-1]) / 2
        points = min(self._faces(photo), key=lambda points: float(np.linalg.norm(points.mean(0) - middle)))
        return self.aligner.around([photo], [points], FRAME_SIZE)[0][0]

    def _faces(self, photo: NDArray[np.uint8]) -> list[Points]:
        if not (faces := self.detector.everyone(photo)):
            raise PhotoError("no face found")
        return sorted(faces, key=lambda points: float(points[:, 0].mean()))

    def sitting(self, photo: NDArray[np.uint8], number: int | None = None, file: bytes = b"") -> Sitting:
        faces = self._faces(photo)
        if number is not None and not 1 <= number <= len(faces):
            raise PhotoError(f"there is no face {number}: {len(faces)} found")
        largest = int(np.argmax([eye_to_mouth(points) for points in faces]))
        chosen = largest if number is None else number - 1
        ((face, trusted),) = self.aligner.around([photo], [faces[chosen]], FRAME_SIZE)

        cues, size = measure_cues(face.landmarks[None]), eye_to_mouth(faces[chosen])
        turned = np.linalg.norm(faces[chosen][0] - faces[chosen][1]) < _PROFILE * size
        faults = {
            "the face is tiny, so the likeness will be poor": size < _TINY_FACE,
            "the face is in profile or partly hidden; use a photo from the front": not trusted or turned,
            "the eyes look closed, so their shape is a guess": trusted
            and not turned
            and self._eyes_closed(face, cues.squint[0]),
        }
        warnings = [warning for warning, found in faults.items() if found]
        worth = 0.2 ** len(warnings) / (1 + 2 * cues.turn[0] + 3 * max(cues.lip_gap[0], 0) + 2 * max(cues.smile[0], 0))
        if number is None and len(faces) > 1:
            warnings.append(f"{len(faces)} faces; took the largest, number {largest + 1} from the left (see --face)")
        digest = hashlib.sha256(file + (b"" if chosen == largest else b"%d" % chosen)).hexdigest()[:16]
        return Sitting(photo, face, digest, warnings, float(worth))

    def _eyes_closed(self, face: AlignedFace, squint: float) -> bool:
        """Landmarks alone cannot tell lowered lids from narrow eyes, so the parser must also see next to no eye."""
        if not _NARROW_EYES < squint < _SHUT_EYES:
            return squint >= _SHUT_EYES
        parts = self.parser(as_images(torch.from_numpy(face.image[None]))).parts(self.parser.size)
        return bool(((parts == Part.RIGHT_EYE) | (parts == Part.LEFT_EYE)).float().mean() < _LEAST_EYE_AREA)
