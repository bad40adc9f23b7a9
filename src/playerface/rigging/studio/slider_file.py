"""The file in which a studio says what its sliders and expressions are."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from playerface.errors import PlayerfaceError

_MOST_BYTES, _MOST_SLIDERS = 2**20, 1000
_HEADER = """\
# Edit this and import again. docs/own-rig.md describes every key.
# A bone's channels give its reach either way, in the head's axes (x to its left, y up, z out of the face):
# tx ty tz in millimetres, rx ry rz in radians, sx sy sz as logarithms of scale.
# A morph gives its weights with the slider at 0 and at 1. Expressions that are not listed come from the default head.
"""

Number = Annotated[float, Field(ge=-1000, le=1000)]
Channel = Literal["tx", "ty", "tz", "rx", "ry", "rz", "sx", "sy", "sz"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Slider(_Strict):
    bones: dict[str, dict[Channel, Number]] = {}
    morphs: dict[str, tuple[Number, Number]] = {}
    mirror: bool = False  # each bone's twin on the other side moves too
    range: float = Field(default=1.0, gt=0, le=10)  # multiplies all of the above
    locked: bool = False


class FaceHint(_Strict):
    """In the model's own coordinates."""

    right_eye: tuple[float, float, float]
    left_eye: tuple[float, float, float]
    mouth: tuple[float, float, float]


class SliderFile(_Strict):
    automatic_bones: bool | None = None  # None: unless the face has bones or morphs of its own
    traits: bool = True  # with automatic bones, also the default character's traits
    face: FaceHint | None = None
    pieces: dict[str, Literal["skin", "eye", "lashes", "teeth", "tongue", "hair"]] = {}
    expressions: dict[str, dict[str, Number]] | None = None  # None: by the morphs' names
    sliders: dict[str, Slider] | None = Field(default=None, max_length=_MOST_SLIDERS)  # None: the starter's

    def text(self) -> str:
        tree = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        return _HEADER + yaml.safe_dump(tree, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)


def read_slider_file(path: Path) -> SliderFile:
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise PlayerfaceError(f"{path}: no such file, or it is over 1 MB")
    return parse_slider_file(path.read_bytes(), path)


def parse_slider_file(text: bytes, origin: object) -> SliderFile:
    try:
        return SliderFile.model_validate(yaml.safe_load(text) or {})
    except (yaml.YAMLError, RecursionError) as error:
        raise PlayerfaceError(f"{origin}: not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise PlayerfaceError(f"{origin}: {'/'.join(map(str, fault['loc'])) or 'top'}: {fault['msg']}") from error
