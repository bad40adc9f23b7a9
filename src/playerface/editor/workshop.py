"""The editor's slow work on photos, done by the code that `create` uses."""

import io
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from playerface.character.file import Character
from playerface.character.maker import NO_MODEL, Maker, Recipe
from playerface.character.sitting import Photographer, Sitting
from playerface.errors import PhotoError
from playerface.perception.photo import read_photo
from playerface.rig import FaceParams, Rig

_photographer = cache(Photographer)


class Photo(NamedTuple):
    name: str
    file: bytes
    sitting: Sitting
    faces: int
    face: int | None  # the player's choice, from 1 at the left
    made: Character  # as `create` makes it


class Workshop:
    def __init__(self, rig: Rig, model: Path | None) -> None:
        self.rig, self._always_fits = rig, model == NO_MODEL
        self._maker = cache(lambda recipe: Maker(rig, model, recipe))
        self._plain = self._maker(Recipe(fit=self._always_fits))  # a wrong model is refused before the page opens

    def read(self, name: str, file: bytes, face: int | None = None) -> Photo:
        try:
            sitting = _photographer().sitting(read_photo(io.BytesIO(file)), face, file)
        except PhotoError as error:
            raise PhotoError(f"{name}: {error}") from error
        faces = len(_photographer().detector.everyone(sitting.photo))
        return Photo(name, file, sitting, faces, face, self._plain([sitting]))

    @torch.no_grad()
    def fit(self, photo: Photo, start: FaceParams, locked: FaceParams) -> FaceParams:
        fitter, sitting = self._maker(Recipe(fit=True)).fitter, photo.sitting
        assert fitter
        return fitter(start, sitting.image(), sitting.landmarks(), [sitting.worth], locked)

    def skin(self, photo: Photo) -> NDArray[np.uint8] | None:
        return self._maker(Recipe(fit=self._always_fits, texture=True))([photo.sitting]).skin
