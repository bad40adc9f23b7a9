"""The two ways in which glTF geometry is compressed."""

import DracoPy
import meshoptimizer
import numpy as np

from playerface.rig.document.document import COMPONENTS, WIDTHS, Document, Json

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO = "KHR_draco_mesh_compression"
# Each with the strides that it takes: the library would abort on another.
_FILTERS = {
    "OCTAHEDRAL": (meshoptimizer.decode_filter_oct, (4, 8)),
    "QUATERNION": (meshoptimizer.decode_filter_quat, (8,)),
    "EXPONENTIAL": (meshoptimizer.decode_filter_exp, range(4, 257, 4)),
}


def decode_meshopt(packed: bytes, settings: Json) -> bytes:
    count, stride, mode = settings["count"], settings["byteStride"], settings["mode"]
    if mode == "TRIANGLES" and count % 3:
        raise ValueError("compressed triangles lack a corner")
    if mode != "ATTRIBUTES":
        decode = meshoptimizer.decode_index_buffer if mode == "TRIANGLES" else meshoptimizer.decode_index_sequence
        return bytes(decode(count, 4, packed).astype(f"<u{stride}"))
    values = meshoptimizer.decode_vertex_buffer(count, stride, packed, np.dtype(f"V{stride}")).view(np.uint8)
    if (name := settings.get("filter", "NONE")) != "NONE":
        unfilter, strides = _FILTERS.get(name, (None, ()))
        if unfilter is None or stride not in strides:
            raise ValueError(f"the meshopt filter {name} with a stride of {stride} is not supported")
        values = unfilter(values, count, stride)
    return bytes(values)


def decode_draco(document: Document, primitive: Json, packed: bytes, ids: dict[str, int]) -> None:
    """Fills the primitive's accessors."""
    try:
        mesh = DracoPy.decode(packed)
    except DracoPy.FileTypeException as error:
        raise ValueError(f"Draco: {error}") from error
    for name, unique_id in ids.items():
        index = primitive["attributes"][name]
        accessor, values = document.json["accessors"][index], mesh.get_attribute_by_unique_id(unique_id)["data"]
        if values.dtype.kind == "f":
            document.set_floats(index, values)
        else:
            document.arrays[index] = values.astype(COMPONENTS[accessor["componentType"]])
        document.arrays[index] = document.arrays[index].reshape(-1, WIDTHS[accessor["type"]])
    document.arrays[primitive["indices"]] = np.asarray(mesh.faces, "<u4").reshape(-1, 1)
