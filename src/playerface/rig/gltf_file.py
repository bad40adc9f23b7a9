"""A new binary glTF file, filled from tensors."""

from pathlib import Path

import cv2
import numpy as np
from torch import Tensor

from playerface.rig.document.document import WIDTHS, Document
from playerface.rig.document.writing import as_glb
from playerface_data.pictures import as_pixels

_JPEG_QUALITY = 93
_TYPES = {width: name for name, width in WIDTHS.items()}


class GlbFile:
    """Each `add` gives the index of what it added."""

    def __init__(self) -> None:
        asset = {"version": "2.0", "generator": "playerface"}
        self._document = Document({"asset": asset, "scene": 0, "scenes": [{"nodes": []}]}, [], [])

    def add(self, kind: str, **fields: object) -> int:
        """`kind` names one of the document's lists, such as "meshes"."""
        return self._document.append(kind, fields)

    def add_node(self, parent: int | None = None, **fields: object) -> int:
        index, tree = self.add("nodes", **fields), self._document.json
        if parent is None:
            tree["scenes"][0]["nodes"].append(index)
        else:
            tree["nodes"][parent].setdefault("children", []).append(index)
        return index

    def add_floats(self, rows: Tensor) -> int:
        return self._add_array(np.asarray(rows.cpu().numpy(), "<f4"))

    def add_offsets(self, offsets: Tensor, smallest: float) -> int:
        """[V, 3]. Those shorter than `smallest` become zero, and take no room."""
        values = offsets.cpu().numpy().astype("<f4")
        values[np.einsum("vi,vi->v", values, values) < smallest**2] = 0
        return self._add_array(values)

    def add_indices(self, rows: Tensor) -> int:
        """In the narrowest type that holds them, whose greatest value glTF keeps for itself."""
        return self._add_array(rows.cpu().numpy().astype(np.min_scalar_type(int(rows.max()) + 1)))

    def add_texture(self, picture: Tensor) -> int:
        """From RGB [3, h, w] in 0..1."""
        bgr = cv2.cvtColor(as_pixels(picture[None])[0], cv2.COLOR_RGB2BGR)
        self._document.images.append(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes())
        return self.add("textures", source=self.add("images"))

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_glb(self._document))

    def _add_array(self, rows: np.ndarray) -> int:
        return self._document.add_array(rows, {"type": _TYPES[rows.shape[1]]})
