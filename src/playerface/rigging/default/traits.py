"""The default character's traits: what each does to the head's shape and to its skin."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

from playerface.rig.params import BROWS, COLOUR_NAMES, HAIR
from playerface.rig.rig import Rig
from playerface.rig.traits import Traits
from playerface.rig.unwrap import at_texels
from playerface.rigging.default import marks
from playerface.rigging.default.atlas import face_window
from playerface.rigging.default.canvas import Canvas, Rgb
from playerface.rigging.default.figure import MASCULINITY_OF_BASE, TRAIT_TARGETS
from playerface.rigging.default.patch import Region
from playerface.rigging.head import Floats

_QUALITY = 80
_DEFAULTS = {"masculinity": MASCULINITY_OF_BASE, "fullness": 0.35, "hooded_lids": 0.3}
_BEARD = {BROWS: 0.55, HAIR: 0.45}


class Mark(NamedTuple):
    paint: Callable[[Canvas], Floats]
    tint: Rgb = (1, 1, 1)
    pigments: dict[int, float] | None = None


def default_traits(rig: Rig, shapes: Floats, upper_lashes: Floats, lower_lashes: Floats) -> tuple[list[str], Traits]:
    """`shapes` are those of TRAIT_TARGETS, in metres; the lashes are points along their roots, in millimetres."""
    side = len(rig.surface.label_texels)
    window = face_window()
    places, triangles = at_texels(rig.surface.uv, rig.surface.uv_triangles, rig.mesh.triangles, rig.mesh.rest, side)
    inside = triangles[window].numpy() >= 0
    positions = 1000 * places[window].double().numpy()[inside]
    canvas = Canvas(Region.HEAD, positions, positions[:, :2], np.ones(len(positions)))
    to_lashes = (KDTree(roots).query(positions, distance_upper_bound=6)[0] for roots in (upper_lashes, lower_lashes))
    table = _marks(*to_lashes)

    bare = 1 - rig.surface.texels[window][inside, HAIR] / 255
    coverage = np.zeros((len(table), *inside.shape), np.uint8)
    for picture, mark in zip(coverage, table.values(), strict=True):
        picture[inside] = np.rint(255 * np.clip(mark.paint(canvas), 0, 1) * bare)
    coverage[:, :12] = coverage[:, -12:] = coverage[..., :12] = coverage[..., -12:] = 0  # the border repeats outwards
    _, webp = cv2.imencode(".webp", np.concatenate(coverage), [cv2.IMWRITE_WEBP_QUALITY, _QUALITY])

    names = list(dict.fromkeys([*TRAIT_TARGETS, *table]))
    rows, columns = window
    pigments = [[(mark.pigments or {}).get(slot, 0.0) for slot in range(len(COLOUR_NAMES))] for mark in table.values()]
    return names, Traits(
        defaults=torch.tensor([_DEFAULTS.get(name, 0.0) for name in names]),
        shaping=torch.arange(len(TRAIT_TARGETS)),
        shapes=torch.from_numpy(shapes).half().float(),
        marking=torch.tensor([names.index(name) for name in table]),
        encoded_marks=torch.from_numpy(webp.ravel()),
        window=torch.tensor([(columns.start, rows.start), (columns.stop, rows.stop)]) / side,
        tints=torch.tensor([mark.tint for mark in table.values()]),
        pigments=torch.tensor(pigments),
    )


def _marks(from_upper_lashes: Floats, from_lower_lashes: Floats) -> dict[str, Mark]:
    liner = partial(marks.eye_liner, from_upper_lashes=from_upper_lashes, from_lower_lashes=from_lower_lashes)
    return {
        "age": Mark(marks.age_lines, (0.72, 0.67, 0.65)),
        "eye_bags": Mark(marks.eye_bags, (0.68, 0.63, 0.65)),
        "cheek_lines": Mark(marks.cheek_lines, (0.76, 0.70, 0.68)),
        "lid_shadow": Mark(marks.lid_shadow, (0.60, 0.55, 0.56)),
        "eye_liner": Mark(liner, (0.16, 0.15, 0.16)),
        "blush": Mark(marks.blush, (1.0, 0.85, 0.87)),
        "thick_brows": Mark(marks.thick_brows, pigments={BROWS: 1.0}),
        "stubble": Mark(marks.stubble, (0.60, 0.625, 0.645)),
        "moustache": Mark(marks.moustache, pigments=_BEARD),
        "chin_beard": Mark(marks.chin_beard, pigments=_BEARD),
        "cheek_beard": Mark(marks.cheek_beard, pigments=_BEARD),
    }
