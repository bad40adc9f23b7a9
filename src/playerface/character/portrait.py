"""A character file becomes a picture."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import torch
from PIL import Image

from playerface.character.file import read_character, with_values
from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, FaceParams, load_rig
from playerface.rig.rig import ROTATION_RANGE
from playerface_data.pictures import as_pixels

_LARGEST = 2048


@dataclass(frozen=True)
class Shot:
    size: int = 512
    yaw: float = 0.0  # degrees
    pitch: float = 0.0
    expression: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 16 <= self.size <= _LARGEST:
            raise PlayerfaceError(f"size: must be from 16 to {_LARGEST} pixels")
        if not math.isfinite(self.yaw + self.pitch):
            raise PlayerfaceError("yaw and pitch: must be numbers of degrees")


@torch.no_grad()
def draw_portrait(renderer: CharacterRenderer, character: FaceParams, shot: Shot) -> Image.Image:
    posed = character._replace(
        expression=with_values(character.expression, renderer.rig.expression_names, {**shot.expression}, "expression"),
        pose=torch.tensor([[0, 0, 0, shot.pitch, shot.yaw, 0]]).deg2rad() / ROTATION_RANGE,
    )
    return Image.fromarray(as_pixels(renderer(posed, shot.size, "portrait", supersample=2).image)[0])


def render_character(character: Path, out: Path, rig: Path | None = None, shot: Shot | None = None) -> None:
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise PlayerfaceError(f"{out}: the picture's name must end in .png, .jpg or .webp")
    renderer = CharacterRenderer(load_rig(rig))
    picture = draw_portrait(renderer, read_character(character, renderer.rig), shot or Shot())
    out.parent.mkdir(parents=True, exist_ok=True)
    picture.save(out)
