"""Photos become neutral characters."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch

from playerface.character.file import photo_digest_in, read_character, write_character
from playerface.character.portrait import Shot, draw_portrait
from playerface.character.predictor import load_predictor
from playerface.errors import PhotoError
from playerface.perception.align import Aligner
from playerface.perception.detect import MtcnnDetector
from playerface.perception.landmarkers import load_landmarker
from playerface.perception.photo import read_photo
from playerface.perception.weights import locate
from playerface.rig import CharacterRenderer, FaceParams, load_rig, write_glb
from playerface_data.pictures import as_images


class CharacterFiles(NamedTuple):
    json: Path
    png: Path
    glb: Path


class Creator:
    def __init__(self, model: Path | None = None, rig: Path | None = None) -> None:
        self.rig = load_rig(rig)
        self.predictor, self.size = load_predictor(model or locate("starter"), self.rig)
        self.aligner = Aligner(MtcnnDetector(), load_landmarker("shipped"))
        self.renderer = CharacterRenderer(self.rig)

    @torch.no_grad()
    def predict(self, photo: Path) -> FaceParams:
        """The largest face's identity and colours, with the expression and pose that it has in the photo."""
        (face,) = self.aligner([read_photo(photo)], self.size)
        if isinstance(face, PhotoError):
            raise face
        return self.predictor(as_images(torch.from_numpy(face.image[None])))

    def create(self, photo: Path, out: Path) -> CharacterFiles:
        params = self.predict(photo)
        digest = hashlib.sha256(photo.read_bytes()).hexdigest()[:16]
        files = _free_names(photo, digest, out)
        out.mkdir(parents=True, exist_ok=True)
        write_character(files.json, self.rig, params, digest)
        character = read_character(files.json, self.rig)  # as rounded, so that `render` gives this very picture
        draw_portrait(self.renderer, character, Shot()).save(files.png)
        write_glb(self.rig, character, files.glb)
        return files


def create_characters(
    photos: Iterable[Path], out: Path, model: Path | None = None, rig: Path | None = None
) -> Iterator[tuple[Path, CharacterFiles | PhotoError]]:
    """Each photo with its files or its fault: one bad photo does not end the batch."""
    creator = Creator(model, rig)
    for photo in photos:
        try:
            yield photo, creator.create(photo, out)
        except PhotoError as error:
            yield photo, error


def _free_names(photo: Path, digest: str, out: Path) -> CharacterFiles:
    """Only an earlier result of the same photo is replaced: never the photo itself, or another with its stem."""
    stems = itertools.chain([photo.stem], (f"{photo.stem}-{number}" for number in itertools.count(2)))
    names = (CharacterFiles(*(out / f"{stem}.{suffix}" for suffix in CharacterFiles._fields)) for stem in stems)
    return next(files for files in names if not any(map(Path.exists, files)) or photo_digest_in(files.json) == digest)
