"""A material's base colour as a picture, read and replaced."""

import numpy as np

from playerface.rig.document.document import Document
from playerface.rig.document.plain import base_colour_texture

_GAMMA = 2.2  # factors are linear, and pictures sRGB
_UNPAINTED = 0.6


def base_colour(document: Document, material: int) -> np.ndarray:
    """RGBA bytes, with the factor applied; one texel if there is no texture. -1 is a primitive with no material."""
    settings = document.json["materials"][material] if material >= 0 else {}
    factor = settings.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1 if settings else _UNPAINTED] * 4)
    image = _image(document, material)
    picture = np.full((1, 1, 4), 255, np.uint8) if image is None else document.picture(image)
    gains = np.clip(factor, 0, 1) ** (1 / _GAMMA, 1 / _GAMMA, 1 / _GAMMA, 1)
    return picture if gains.min() == 1 else np.rint(picture * gains.astype(np.float32)).astype(np.uint8)


def set_base_colour(document: Document, material: int, rgba: np.ndarray) -> None:
    settings = document.json["materials"][material].setdefault("pbrMetallicRoughness", {})
    if (image := _image(document, material)) is None:
        settings["baseColorFactor"] = ((rgba[0, 0] / 255) ** (_GAMMA, _GAMMA, _GAMMA, 1)).tolist()
    else:
        settings.pop("baseColorFactor", None)
        document.set_picture(image, rgba)


def is_see_through(document: Document, material: int) -> bool:
    return material >= 0 and document.json["materials"][material].get("alphaMode", "OPAQUE") != "OPAQUE"


def _image(document: Document, material: int) -> int | None:
    use = base_colour_texture(document.json["materials"][material]) if material >= 0 else None
    return document.json["textures"][use["index"]]["source"] if use else None
