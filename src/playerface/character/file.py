"""A character as a small JSON file."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.rig import FaceParams, Rig

FORMAT_VERSION = 2
SKIN_SUFFIX = ".skin.png"
_DIGITS = 4


class Character(NamedTuple):
    params: FaceParams  # one row
    hairstyle: str | None = None
    skin: NDArray[np.uint8] | None = None  # see `dressed`


def skin_path(character: Path) -> Path:
    return character.with_suffix(SKIN_SUFFIX)


def check_rig(path: Path, name: str, fingerprint: str, rig: Rig) -> None:
    if fingerprint != rig.fingerprint:
        raise PlayerfaceError(
            f"{path}: made for the rig {name} ({fingerprint}), not {rig.name} ({rig.fingerprint}); name it with --rig"
        )


def write_character(path: Path, rig: Rig, made: Character, photo_digest: str) -> None:
    rounded = (values[0].double().round(decimals=_DIGITS).tolist() for values in made.params)
    identity, expression, pose, colours, traits = rounded
    if made.skin is None:
        skin_path(path).unlink(missing_ok=True)  # an earlier run's, which nothing would name any more
    else:
        Image.fromarray(made.skin).save(skin_path(path), compress_level=3)
    character = {
        "format_version": FORMAT_VERSION,
        "rig": {"name": rig.name, "fingerprint": rig.fingerprint},
        "identity": dict(zip(rig.slider_names, identity, strict=True)),
        "colours": dict(zip(rig.colour_names, colours, strict=True)),
        "traits": dict(zip(rig.trait_names, traits, strict=True)),
        "hairstyle": made.hairstyle,
        "texture": None if made.skin is None else skin_path(path).name,
        # What the photo showed besides the person; the character itself is neutral.
        "photo": {
            "digest": photo_digest,
            "expression": dict(zip(rig.expression_names, expression, strict=True)),
            "pose": pose,
        },
    }
    path.write_text(json.dumps(character, indent=1) + "\n")


def photo_digest_in(path: Path) -> str | None:
    try:
        return str(json.loads(path.read_bytes())["photo"]["digest"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def read_character(path: Path, rig: Rig) -> Character:
    """The neutral character, facing the camera."""
    try:
        character = json.loads(path.read_bytes())
        if character["format_version"] > FORMAT_VERSION:
            raise PlayerfaceError(f"{path}: format version {character['format_version']} needs a newer playerface")
        check_rig(path, character["rig"]["name"], character["rig"]["fingerprint"], rig)
        neutral = rig.neutral()
        params = neutral._replace(
            identity=with_values(neutral.identity, rig.slider_names, character["identity"], str(path)),
            colours=with_values(neutral.colours, list(rig.colour_names), character["colours"], str(path)),
            traits=with_values(neutral.traits, rig.trait_names, character.get("traits", {}), str(path)),
        )
        hairstyle, texture = character.get("hairstyle"), character.get("texture")
        if hairstyle is not None and hairstyle not in rig.hairstyle_names:
            raise PlayerfaceError(f"{path}: the hairstyle {hairstyle!r} is not one of {rig.hairstyle_names}")
        return Character(params, hairstyle, None if texture is None else _read_skin(path, texture))
    except KeyError as error:
        raise PlayerfaceError(f"{path}: not a character file; it lacks {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise PlayerfaceError(f"{path}: not a character file ({error})") from error


def _read_skin(character: Path, name: str) -> NDArray[np.uint8]:
    if Path(name).name != name:
        raise PlayerfaceError(f"{character}: its texture must be a file beside it, not {name!r}")
    try:
        with Image.open(character.with_name(name)) as picture:
            return np.asarray(picture.convert("RGBA"))
    except (OSError, Image.DecompressionBombError) as error:
        raise PlayerfaceError(f"{character}: cannot read its texture {name} ({error})") from error


def with_values(defaults: Tensor, names: list[str], values: dict[str, Any], origin: str) -> Tensor:
    """`defaults` is [1, names, ...]; named entries are replaced by values in 0..1."""
    result = defaults.clone()
    for name, value in values.items():
        if name not in names:
            raise PlayerfaceError(f"{origin}: this rig has nothing named {name!r}")
        numbers = value if isinstance(value, list) else [value]
        wanted = defaults[0, 0].numel()
        if len(numbers) != wanted or not all(isinstance(n, int | float) and 0 <= n <= 1 for n in numbers):
            raise PlayerfaceError(f"{origin}: {name} is {value!r}; it takes {wanted} number(s) from 0 to 1")
        result[0, names.index(name)] = torch.tensor(value)
    return result
