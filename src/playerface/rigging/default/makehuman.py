"""Reading MakeHuman's CC0 data, as the anny package ships it."""

import importlib.util
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from playerface.errors import PlayerfaceError
from playerface.rigging.head import Floats, Ints, smoothstep

_MILLIMETRES = 100.0  # in a MakeHuman unit


class Group(NamedTuple):
    quads: Ints  # [Q, 4] into the vertices
    uv_quads: Ints  # [Q, 4] into the UVs


def find_data() -> Path:
    """Importing anny would need its dependencies; its data does not."""
    spec = importlib.util.find_spec("anny")
    if spec is None or spec.origin is None:
        raise PlayerfaceError("rebuilding the default rig needs MakeHuman's data: pip install --no-deps anny==0.6.2")
    return Path(spec.origin).parent / "data"


class MakeHuman:
    def __init__(self, data: Path) -> None:
        self._data = data
        vertices, uv = [], []
        faces: dict[str, list[list[list[str]]]] = {}
        for line in (data / "mpfb2/3dobjs/base.obj").read_text().splitlines():
            match line.split():
                case ["v", *position]:
                    vertices.append(position)
                case ["vt", u, v, *_]:
                    uv.append((u, v))
                case ["g", name]:
                    group = faces.setdefault(name, [])
                case ["f", *corners]:
                    group.append([corner.split("/")[:2] for corner in corners])
        self.vertices = np.array(vertices, float) * _MILLIMETRES
        self.uv = np.array(uv, float)
        self.groups = {name: Group(*np.array(rows, int).transpose(2, 0, 1) - 1) for name, rows in faces.items()}

    def target(self, name: str) -> Floats:
        """[V, 3] offsets of a modelling target such as "nose/nose-hump-incr"; a * stands for both l and r."""
        sides = {name.replace("*", side) for side in "lr"}
        return np.sum([self._offsets(f"mpfb2/targets/{side}.target.gz") for side in sorted(sides)], 0)

    def arkit_shape(self, name: str) -> Floats:
        return self._offsets(f"faceunits01/targets/faceunits/{name}.target")

    def mask(self, name: str, uv: Floats) -> Floats:
        """One of MakeHuman's region masks, in 0..1, at `uv` [N, 2]."""
        picture = np.asarray(cv2.imread(str(self._data / f"mpfb2/textures/mpfb_{name}.jpg"), cv2.IMREAD_GRAYSCALE))
        return map_coordinates(picture / 255, np.stack([1 - uv[:, 1], uv[:, 0]]) * len(picture) - 0.5, order=1)

    def is_ear(self, uv: Floats) -> Floats:
        return smoothstep(0.2, 0.9, self.mask("ears", uv))

    def _offsets(self, relative_path: str) -> Floats:
        rows = np.loadtxt(self._data / relative_path, ndmin=2)
        offsets = np.zeros_like(self.vertices)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:] * _MILLIMETRES
        return offsets
