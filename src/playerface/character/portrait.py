"""A character file becomes a picture."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import torch
from PIL import Image

from playerface.character.file import Character, read_character, with_values
from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, Rig, dressed, load_rig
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


class Studio:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._last: tuple[Character, CharacterRenderer] | None = None

    def renderer(self, character: Character) -> CharacterRenderer:
        """Of the rig in this character's hair and skin."""
        last = self._last
        if last is None or last[0].hairstyle != character.hairstyle or last[0].skin is not character.skin:
            last = self._last = character, CharacterRenderer(dressed(self.rig, character.hairstyle, character.skin))
        return last[1]

    @torch.no_grad()
    def portrait(self, character: Character, shot: Shot) -> Image.Image:
        resting = torch.zeros_like(character.params.expression)
        posed = character.params._replace(
            expression=with_values(resting, self.rig.expression_names, {**shot.expression}, "expression"),
            pose=torch.tensor([[0, 0, 0, shot.pitch, shot.yaw, 0]]).deg2rad() / ROTATION_RANGE,
        )
        drawn = self.renderer(character)(posed, shot.size, "portrait", supersample=2)
        return Image.fromarray(as_pixels(drawn.image)[0])


def render_character(character: Path, out: Path, rig: Path | None = None, shot: Shot | None = None) -> None:
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise PlayerfaceError(f"{out}: the picture's name must end in .png, .jpg or .webp")
    studio = Studio(load_rig(rig))
    picture = studio.portrait(read_character(character, studio.rig), shot or Shot())
    out.parent.mkdir(parents=True, exist_ok=True)
    picture.save(out)
