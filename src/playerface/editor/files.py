"""Files that come from the player and go back. No name that the page gives is ever a path outside a scratch folder."""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playerface.character.file import read_character, write_character
from playerface.character.portrait import Studio
from playerface.editor.state import Draft, Editing
from playerface.errors import PlayerfaceError
from playerface.rig import save_rig, write_glb

UPLOAD_MEGABYTES = 32
UPLOAD_BYTES = UPLOAD_MEGABYTES * 2**20
TOO_MUCH = f"an upload is one photo, or a character's JSON and its texture, and at most {UPLOAD_MEGABYTES} MB"
_NO_DIGEST = ""  # with the photo's own, running `create` again would replace the edited file


class File(NamedTuple):
    name: str
    content: bytes


def open_path(editing: Editing, path: Path) -> None:
    if _is_character(path.name):
        editing.open_character(path.name, read_character(path, editing.now.rig))
    else:
        editing.open_photo(path.name, path.read_bytes())


def open_upload(editing: Editing, files: Sequence[File]) -> None:
    characters = [file for file in files if _is_character(file.name)]
    if len(characters) > 1 or not 1 <= len(files) <= 1 + len(characters):
        raise PlayerfaceError(TOO_MUCH)
    if not characters:
        editing.open_photo(*files[0])
        return
    with _scratch() as folder:
        for name, content in files:
            if name in ("", "..") or Path(name).name != name or "\0" in name:
                raise PlayerfaceError(f"{name!r} is not a file's name")
            (folder / name).write_bytes(content)
        open_path(editing, folder / characters[0].name)


def character_file(draft: Draft) -> File:
    """With a texture there are two files. They travel as a ZIP, since a browser may block or rename the second."""
    with _scratch() as folder:
        json = _write_json(draft, folder)
        if draft.character.skin is None:
            return _read(json)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for path in sorted(folder.iterdir()):
                archive.write(path, path.name)
        return File(json.with_suffix(".zip").name, packed.getvalue())


def glb_file(draft: Draft) -> File:
    with _scratch() as folder:
        json = _write_json(draft, folder)
        character = read_character(json, draft.rig)  # neutral, and rounded as in the JSON
        write_glb(Studio(draft.rig).renderer(character).rig, character.params, json.with_suffix(".glb"))
        return _read(json.with_suffix(".glb"))


def rig_file(draft: Draft) -> File:
    if draft.landmarks_moved:
        raise PlayerfaceError("the landmarks have moved: rig again first, or undo")
    with _scratch() as folder:
        path = folder / f"{_portable(draft.rig.name)}-{draft.rig.fingerprint}.safetensors"
        save_rig(draft.rig, path)
        return _read(path)


def _is_character(name: str) -> bool:
    return name.lower().endswith(".json")


def _portable(stem: str) -> str:
    return re.sub(r"[^\w .-]", "_", stem)[:60].strip(" .") or "character"


def _write_json(draft: Draft, folder: Path) -> Path:
    path = folder / f"{_portable(draft.name)}.json"
    write_character(path, draft.rig, draft.character, _NO_DIGEST)
    return path


def _read(path: Path) -> File:
    return File(path.name, path.read_bytes())


@contextmanager
def _scratch() -> Iterator[Path]:
    """A fault in it names the file as the player knows it."""
    with TemporaryDirectory(prefix="playerface-") as folder:
        try:
            yield Path(folder)
        except (PlayerfaceError, OSError) as error:
            raise PlayerfaceError(str(error).replace(folder + os.sep, "")) from error
