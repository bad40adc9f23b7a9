"""A binary glTF file, filled from tensors."""

import json
import struct
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from torch import Tensor

from playerface_data.pictures import as_pixels

_JPEG_QUALITY = 93
_DENSE_SHARE = 12 / 14  # a sparse row has two bytes of index
_COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_FOR_VERTICES, _FOR_INDICES = 34962, 34963


class GlbFile:
    """Each `add` gives the index of what it added. Plain dicts: pygltflib is slow to write hundreds of accessors."""

    def __init__(self) -> None:
        asset = {"version": "2.0", "generator": "playerface"}
        self._document: dict[str, Any] = {"asset": asset, "scene": 0, "scenes": [{"nodes": []}]}
        self._blob = bytearray()
        self._zeros: dict[int, int] = {}  # a view for each number of rows

    def add(self, kind: str, **fields: object) -> int:
        """`kind` names one of the document's lists, such as "meshes"."""
        self._document.setdefault(kind, []).append(fields)
        return len(self._document[kind]) - 1

    def add_node(self, parent: int | None = None, **fields: object) -> int:
        index = self.add("nodes", **fields)
        if parent is None:
            self._document["scenes"][0]["nodes"].append(index)
        else:
            self._document["nodes"][parent].setdefault("children", []).append(index)
        return index

    def add_attribute(self, rows: Tensor) -> int:
        """[V, n] floats, or indices of joints."""
        values = rows.cpu().numpy()
        values = values.astype("<f4") if rows.is_floating_point() else _narrowest(values)
        return self._add_accessor(values, bufferView=self._add_view(values, target=_FOR_VERTICES), **_bounds(values))

    def add_offsets(self, offsets: Tensor, smallest: float) -> int:
        """[V, 3], as a sparse accessor of the rows that are longer than `smallest`, unless that would be larger."""
        values = np.asarray(offsets.cpu().numpy(), "<f4")
        rows = np.flatnonzero(np.einsum("vi,vi->v", values, values) > smallest**2)
        if len(rows) > _DENSE_SHARE * len(values):
            return self.add_attribute(offsets)
        # glTF lets the zeros be left out, but Godot 3 then reads the file's first view in their place.
        if len(values) not in self._zeros:
            self._zeros[len(values)] = self._add_view(np.zeros_like(values), target=_FOR_VERTICES, byteStride=12)
        kept = values[rows]
        fields: dict[str, object] = {**_bounds(np.concatenate([kept, np.zeros_like(values[:1])]))}
        if len(rows):
            rows = _narrowest(rows, at_least="<u2")
            fields["sparse"] = {
                "count": len(rows),
                "indices": {"bufferView": self._add_view(rows), "componentType": _COMPONENT_TYPES[rows.dtype.name]},
                "values": {"bufferView": self._add_view(kept)},
            }
        return self._add_accessor(values, bufferView=self._zeros[len(values)], **fields)

    def add_indices(self, indices: Tensor) -> int:
        values = _narrowest(indices.cpu().numpy()[:, None], at_least="<u2")
        return self._add_accessor(values, bufferView=self._add_view(values, target=_FOR_INDICES))

    def add_matrices(self, matrices: Tensor) -> int:
        """[N, 4, 4] that act on column vectors."""
        values = matrices.mT.flatten(1).cpu().numpy().astype("<f4")
        return self._add_accessor(values, bufferView=self._add_view(values))

    def add_texture(self, picture: Tensor) -> int:
        """From RGB [3, h, w] in 0..1."""
        bgr = cv2.cvtColor(as_pixels(picture[None])[0], cv2.COLOR_RGB2BGR)
        _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        return self.add("textures", source=self.add("images", mimeType="image/jpeg", bufferView=self._add_view(jpeg)))

    def save(self, path: Path) -> None:
        document = {**self._document, "buffers": [{"byteLength": len(self._blob)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self._blob), b"BIN")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self._blob)) + chunks + self._blob)

    def _add_accessor(self, values: np.ndarray, **fields: object) -> int:
        component, shape = _COMPONENT_TYPES[values.dtype.name], _TYPES[values.shape[1]]
        return self.add("accessors", count=len(values), componentType=component, type=shape, **fields)

    def _add_view(self, values: np.ndarray, **fields: int) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self._blob), byteLength=values.nbytes, **fields)
        self._blob += values.tobytes() + bytes(-values.nbytes % 4)
        return view


def _narrowest(indices: np.ndarray, at_least: str = "u1") -> np.ndarray:
    """glTF keeps a type's greatest value for itself."""
    return indices.astype(np.promote_types(np.min_scalar_type(int(indices.max()) + 1), at_least))


def _bounds(values: np.ndarray) -> dict[str, list[float]]:
    columns = np.ascontiguousarray(values.T)  # many times as quick to reduce
    return {"min": columns.min(1).tolist(), "max": columns.max(1).tolist()}
