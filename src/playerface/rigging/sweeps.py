"""Contact sheets for judging a rig by eye."""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from playerface.rig import CharacterRenderer, FaceParams, Rig, random_faces
from playerface_data.pictures import as_pixels, contact_sheet

_TURN = 0.42  # of the pose's range: 38 degrees
_COLUMNS, _ROWS = 12, 8


def slider_ends(rig: Rig) -> tuple[FaceParams, list[str]]:
    """Every free slider at 0 and then at 1, with captions."""
    settings = [(slider, end) for slider in rig.free.nonzero()[:, 0].tolist() for end in (0, 1)]
    params = rig.neutral(len(settings))
    for row, (slider, end) in enumerate(settings):
        params.identity[row, slider] = end
    return params, [f"{rig.slider_names[slider]} {end}" for slider, end in settings]


def expression_ends(rig: Rig) -> tuple[FaceParams, list[str]]:
    count = len(rig.expression_names)
    return rig.neutral(count)._replace(expression=torch.eye(count).to(rig.mesh.rest)), rig.expression_names


def draw_sweeps(rig: Rig, folder: Path, size: int = 160) -> list[Path]:
    """Draws sliders, expressions, plausible people and wild combinations, each from the front and turned."""
    generator = torch.Generator().manual_seed(0)
    count = _COLUMNS * _ROWS // 2
    people = random_faces(rig, count, generator)
    wild = people._replace(identity=torch.rand(people.identity.shape, generator=generator).to(people.identity))
    renderer, paths = CharacterRenderer(rig), []
    folder.mkdir(parents=True, exist_ok=True)
    for name, (params, captions) in (
        ("sliders", slider_ends(rig)),
        ("expressions", expression_ends(rig)),
        ("people", (people, [""] * count)),
        ("combinations", (wild, [""] * count)),
    ):
        tiles = [
            _tile(renderer, FaceParams(*(values[row : row + 1] for values in params)), turn, caption, size)
            for row, caption in enumerate(tqdm(captions, name, leave=False, disable=None))
            for turn in (0, _TURN)
        ]
        for page, start in enumerate(range(0, len(tiles), _COLUMNS * _ROWS), 1):
            paths.append(folder / f"{name}-{page}.jpg")
            contact_sheet(tiles[start : start + _COLUMNS * _ROWS], _COLUMNS, size).save(paths[-1], quality=95)
    return paths


@torch.no_grad()
def _tile(renderer: CharacterRenderer, face: FaceParams, turn: float, caption: str, size: int) -> NDArray[np.uint8]:
    turned = face._replace(pose=face.pose.new_tensor([[0, 0, 0, 0, turn, 0]]))
    tile = as_pixels(renderer(turned, size, supersample=2).image)[0]
    if turn == 0:
        cv2.putText(tile, caption, (2, size - 4), cv2.FONT_HERSHEY_PLAIN, 0.8, (0, 0, 0), 1, cv2.LINE_AA)
    return tile
