"""A glTF document with its binary data decoded."""

import io
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

Json = dict[str, Any]

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_LARGEST_PICTURE = 8192
_JPEG_QUALITY = 95


@dataclass
class Document:
    json: Json  # without buffers and their views
    arrays: list[np.ndarray]  # [count, width] for each accessor, in its own component type
    images: list[bytes]

    def copy(self) -> "Document":
        """Arrays are shared: replace them, never write into them."""
        return Document(deepcopy(self.json), [*self.arrays], [*self.images])

    def all(self, kind: str) -> list[Json]:
        return list(self.json.get(kind, []))

    def primitives(self) -> Iterator[Json]:
        return (primitive for mesh in self.all("meshes") for primitive in mesh["primitives"])

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(deepcopy(item))
        return len(self.json[kind]) - 1

    def floats(self, accessor: int) -> np.ndarray:
        values = self.arrays[accessor]
        if self.json["accessors"][accessor].get("normalized"):
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values.astype(np.float32, copy=False)

    def set_floats(self, accessor: int, values: np.ndarray) -> None:
        self.arrays[accessor] = values.astype("<f4")
        self.json["accessors"][accessor].pop("normalized", None)

    def add_array(self, values: np.ndarray, accessor: Json) -> int:
        self.arrays.append(values)
        return self.append("accessors", accessor)

    def picture(self, image: int) -> np.ndarray:
        """RGBA bytes."""
        with Image.open(io.BytesIO(self.images[image]), formats=("PNG", "JPEG", "WEBP")) as picture:
            if max(picture.size) > _LARGEST_PICTURE:
                raise ValueError(f"image {image} is over {_LARGEST_PICTURE} pixels on a side")
            return np.asarray(picture.convert("RGBA"))

    def set_picture(self, image: int, rgba: np.ndarray) -> None:
        picture, file = Image.fromarray(rgba), io.BytesIO()
        if rgba[..., 3].min() == 255:
            picture.convert("RGB").save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
        else:
            picture.save(file, "PNG", compress_level=2)
        self.images[image] = file.getvalue()
