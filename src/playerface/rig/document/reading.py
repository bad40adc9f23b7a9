"""glTF, GLB and VRM files become documents."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np

from playerface.errors import PlayerfaceError
from playerface.rig.document.compression import DRACO, MESHOPT, decode_draco, decode_meshopt
from playerface.rig.document.document import COMPONENTS, WIDTHS, Document, Json

_MOST_BYTES = 2**30  # of a file, and of all that it decodes to


@contextmanager
def blaming(origin: object) -> Iterator[None]:
    """A document is followed as it is read, so a wrong index or a missing key surfaces as one of these."""
    try:
        yield
    except KeyError as error:
        raise PlayerfaceError(f"{origin}: not a usable glTF model: it lacks {error}") from error
    except (ValueError, IndexError, TypeError, AttributeError, RuntimeError, OSError, struct.error) as error:
        raise PlayerfaceError(f"{origin}: not a usable glTF model: {error}") from error


def read_document(path: Path) -> Document:
    if not path.is_file():
        raise PlayerfaceError(f"{path}: no such file")
    if path.suffix.lower() in (".fbx", ".obj", ".blend", ".dae"):
        raise PlayerfaceError(f"{path}: export it as GLB first; docs/own-rig.md shows how")
    with blaming(path):
        return parse_document(_read_file(path), path.parent)


def parse_document(data: bytes, folder: Path | None = None) -> Document:
    """With no folder, the document may name no other file."""
    text, chunk = _split_glb(data) if data.startswith(b"glTF") else (data, b"")
    tree = json.loads(text)
    if not str(tree["asset"]["version"]).startswith("2."):
        raise ValueError("only glTF 2 is supported")
    buffers, views, accessors = tree.pop("buffers", []), tree.pop("bufferViews", []), tree.get("accessors", [])
    unpacked = (packing["count"] * packing["byteStride"] for view in views if (packing := _packing(view)))
    if (
        max(sum(abs(4 * one["count"] * WIDTHS[one["type"]]) for one in accessors), sum(map(abs, unpacked)))
        > _MOST_BYTES
    ):
        raise ValueError("its geometry takes over 1 GB")

    @cache
    def buffer(index: int) -> bytes:
        return _fetch(buffers[index]["uri"], folder) if "uri" in buffers[index] else chunk

    @cache
    def view(index: int) -> bytes:
        packing = _packing(views[index])
        place = packing or views[index]
        start = place.get("byteOffset", 0)
        stored = buffer(place["buffer"])[start : start + place["byteLength"]]
        if len(stored) != place["byteLength"]:
            raise ValueError("a buffer is cut short")
        return decode_meshopt(stored, packing) if packing else stored

    def values(place: Json, component: int, count: int, width: int) -> np.ndarray:
        kind = np.dtype(COMPONENTS[component])
        if "bufferView" not in place:
            return np.zeros((count, width), kind)
        strides = views[place["bufferView"]].get("byteStride", width * kind.itemsize), kind.itemsize
        return np.ndarray((count, width), kind, view(place["bufferView"]), place.get("byteOffset", 0), strides).copy()

    def array(accessor: Json) -> np.ndarray:
        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        dense = values(accessor, component, accessor["count"], width)
        if sparse := accessor.pop("sparse", None):
            rows = values(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)[:, 0]
            dense[rows] = values(sparse["values"], component, sparse["count"], width)
        if not np.isfinite(dense).all():
            raise ValueError("it holds numbers that are not finite")
        return dense

    images = [
        _fetch(image.pop("uri"), folder) if "uri" in image else view(image.pop("bufferView"))
        for image in tree.get("images", [])
    ]
    document = Document(tree, [array(accessor) for accessor in accessors], images)
    for primitive in document.primitives():
        if draco := primitive.get("extensions", {}).pop(DRACO, None):
            decode_draco(document, primitive, view(draco["bufferView"]), draco["attributes"])
    return document


def _packing(view: Json) -> Json | None:
    return next((view["extensions"][name] for name in MESHOPT if name in view.get("extensions", {})), None)


def _split_glb(data: bytes) -> tuple[bytes, bytes]:
    (length,) = struct.unpack_from("<I", data, 12)
    return data[20 : 20 + length], data[28 + length :]


def _fetch(uri: str, folder: Path | None) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    if folder is None or urlsplit(uri).scheme or not (folder / unquote(uri)).resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"it names {uri!r}, which is outside its folder")
    return _read_file(folder / unquote(uri))


def _read_file(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise ValueError(f"{path.name} is missing, or over 1 GB")
    return path.read_bytes()
