"""A document as one GLB, with nothing compressed."""

import json
import struct

import numpy as np

from playerface.rig.document.document import COMPONENTS, Document, Json

_VERTICES, _INDICES = 34962, 34963
_COMPONENT_OF = {np.dtype(kind): component for component, kind in COMPONENTS.items()}
_SPARSE_BELOW = 0.85  # of a morph target's vertices moving


def as_glb(document: Document) -> bytes:
    tree, blob = document.copy().json, bytearray()
    views: list[Json] = []
    zeros: dict[tuple[int, ...], int] = {}

    def add_view(data: bytes, **settings: int) -> int:
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": len(data), **settings})
        blob.extend(data + bytes(-len(data) % 4))
        return len(views) - 1

    primitives = [*document.primitives()]
    morphs = {index for one in primitives for target in one.get("targets", []) for index in target.values()}
    attributes = morphs | {index for one in primitives for index in one["attributes"].values()}
    indices = {one.get("indices") for one in primitives}
    for index, (accessor, values) in enumerate(zip(tree.get("accessors", []), document.arrays, strict=True)):
        for key in ("bufferView", "byteOffset", "min", "max"):
            accessor.pop(key, None)
        accessor |= {"count": len(values), "componentType": _COMPONENT_OF[values.dtype]}
        if values.dtype.kind == "f":
            columns = np.ascontiguousarray(values.T)
            accessor |= {"min": columns.min(1).tolist(), "max": columns.max(1).tolist()}
        if index in morphs and len(rows := _moving(values)) < _SPARSE_BELOW * len(values):
            # glTF lets the zeros be left out, but Godot 3 then reads the file's first view in their place.
            if values.shape not in zeros:
                zeros[values.shape] = add_view(bytes(4 * values.size), target=_VERTICES, byteStride=4 * values.shape[1])
            accessor["bufferView"] = zeros[values.shape]
            if len(rows):
                rows = rows.astype("<u2" if len(values) < 2**16 else "<u4")
                accessor["sparse"] = {
                    "count": len(rows),
                    "indices": {"bufferView": add_view(rows.tobytes()), "componentType": _COMPONENT_OF[rows.dtype]},
                    "values": {"bufferView": add_view(values[rows].tobytes())},
                }
        elif index in attributes:
            padded = np.pad(values, ((0, 0), (0, -values.shape[1] % (4 // values.itemsize))))
            accessor["bufferView"] = add_view(padded.tobytes(), target=_VERTICES, byteStride=padded[0].nbytes)
        else:
            accessor["bufferView"] = add_view(values.tobytes(), **({"target": _INDICES} if index in indices else {}))
    for image, data in zip(tree.get("images", []), document.images, strict=True):
        image |= {"bufferView": add_view(data), "mimeType": "image/png" if data[1:4] == b"PNG" else "image/jpeg"}

    text = json.dumps(tree | {"bufferViews": views, "buffers": [{"byteLength": len(blob)}]}).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(blob), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(blob), b"BIN") + blob


def _moving(offsets: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.einsum("vi,vi->v", offsets, offsets, dtype=float))
