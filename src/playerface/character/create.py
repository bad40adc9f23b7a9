"""Photos become character files."""

import hashlib
import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from playerface.character.file import photo_digest_in, read_character, skin_path, write_character
from playerface.character.maker import Maker, Recipe
from playerface.character.portrait import Shot, Studio
from playerface.character.sitting import Photographer, Sitting
from playerface.errors import PhotoError
from playerface.rig import load_rig, write_glb

log = logging.getLogger(__name__)
_STRANGER = 0.2  # a cosine of the shipped encoder


class CharacterFiles(NamedTuple):
    json: Path
    png: Path
    glb: Path


class Creator:
    def __init__(self, model: Path | None = None, rig: Path | None = None, recipe: Recipe | None = None) -> None:
        self.rig = load_rig(rig)
        self.maker = Maker(self.rig, model, recipe or Recipe())
        self.photographer, self.studio = Photographer(), Studio(self.rig)

    def sit(self, photo: Path, face: int | None = None) -> Sitting:
        sitting = self.photographer(photo, face)
        for warning in sitting.warnings:
            log.warning("warning: %s: %s", photo, warning)
        return sitting

    def create(self, photo: Path, out: Path, face: int | None = None) -> CharacterFiles:
        """`face` counts from 1 at the left; by default it is the largest."""
        return self.create_from({photo: self.sit(photo, face)}, out)

    def create_from(self, sittings: dict[Path, Sitting], out: Path) -> CharacterFiles:
        """One character from all the photos, named after the first."""
        digests = sorted({sitting.digest for sitting in sittings.values()})
        digest = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
        if len(sittings) > 1:
            self._warn_of_strangers(sittings)
        made = self.maker([*sittings.values()])
        files = _free_names(next(iter(sittings)), digest, out)
        out.mkdir(parents=True, exist_ok=True)
        write_character(files.json, self.rig, made, digest)
        character = read_character(files.json, self.rig)  # as rounded, so that `render` gives this very picture
        self.studio.portrait(character, Shot()).save(files.png)
        write_glb(self.studio.renderer(character).rig, character.params, files.glb)
        return files

    def _warn_of_strangers(self, sittings: dict[Path, Sitting]) -> None:
        embeddings = self.maker.stylist.encoder(torch.cat([sitting.image() for sitting in sittings.values()]))
        for photo, cosine in zip(
            sittings, torch.cosine_similarity(embeddings, embeddings.sum(0) - embeddings), strict=True
        ):
            if cosine < _STRANGER:
                log.warning("warning: %s: does not look like the same person as the rest", photo)


def create_characters(
    photos: Iterable[Path], out: Path, creator: Creator, face: int | None = None, same_person: bool = False
) -> Iterator[tuple[Path, tuple[Sitting, CharacterFiles] | PhotoError]]:
    """Each photo with its result or its fault: one bad photo does not end the batch."""
    gathered: dict[Path, Sitting] = {}
    for photo in photos:
        try:
            sitting = creator.sit(photo, face)
        except PhotoError as error:
            yield photo, error
            continue
        if same_person:
            gathered[photo] = sitting
        else:
            yield photo, (sitting, creator.create_from({photo: sitting}, out))
    if gathered:
        files = creator.create_from(gathered, out)
        yield from ((photo, (sitting, files)) for photo, sitting in gathered.items())


def _free_names(photo: Path, digest: str, out: Path) -> CharacterFiles:
    """Only an earlier result of the same photo is replaced: never the photo itself, or another with its stem."""

    def free(files: Sequence[Path]) -> bool:
        return not any(map(Path.exists, [*files, skin_path(files[0])])) or photo_digest_in(files[0]) == digest

    stems = itertools.chain([photo.stem], (f"{photo.stem}-{number}" for number in itertools.count(2)))
    names = (CharacterFiles(*(out / f"{stem}.{suffix}" for suffix in CharacterFiles._fields)) for stem in stems)
    return next(filter(free, names))
