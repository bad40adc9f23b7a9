"""Makes a document one that any engine reads, and in which a mesh or a texture can change on its own."""

import numpy as np

from playerface.rig.document.compression import DRACO, MESHOPT
from playerface.rig.document.document import Document, Json

_WEBP = "EXT_texture_webp"
_UNDONE = (*MESHOPT, DRACO, _WEBP, "KHR_mesh_quantization")
_PASSED_ON = ("KHR_materials_", "KHR_texture_transform", "KHR_lights_", "VRM")
_SHAPE = ("POSITION", "NORMAL", "TANGENT")


def make_plain(document: Document) -> None:
    for name in document.json.get("extensionsRequired", []):
        if name not in _UNDONE and not name.startswith(_PASSED_ON):
            raise ValueError(f"it needs the extension {name}; export it without")
    for key in ("extensionsUsed", "extensionsRequired"):
        if kept := [name for name in document.json.pop(key, []) if name not in _UNDONE]:
            document.json[key] = kept
    _own_meshes(document)
    _float_attributes(document)
    _without_webp(document)
    _own_base_colours(document)


def base_colour_texture(material: Json) -> Json | None:
    return material.get("pbrMetallicRoughness", {}).get("baseColorTexture")


def _own_meshes(document: Document) -> None:
    taken = set()
    for node in document.all("nodes"):
        if "mesh" in node:
            if node["mesh"] in taken:
                node["mesh"] = document.append("meshes", document.json["meshes"][node["mesh"]])
            taken.add(node["mesh"])


def _float_attributes(document: Document) -> None:
    taken = set()
    for primitive in document.primitives():
        for attributes in (primitive["attributes"], *primitive.get("targets", [])):
            for name, index in attributes.items():
                if name in _SHAPE and index in taken:
                    attributes[name] = document.add_array(document.arrays[index], document.json["accessors"][index])
                elif name.startswith((*_SHAPE, "TEXCOORD")):
                    document.set_floats(index, document.floats(index))
                    taken.add(index)
        for name in {"NORMAL", "TANGENT"} & primitive["attributes"].keys():
            vectors = document.arrays[primitive["attributes"][name]].copy()
            vectors[~vectors[:, :3].any(1), 2] = 1
            vectors[:, :3] /= np.linalg.norm(vectors[:, :3], axis=1, keepdims=True)
            document.set_floats(primitive["attributes"][name], vectors)


def _without_webp(document: Document) -> None:
    for texture in document.all("textures"):
        texture |= texture.get("extensions", {}).pop(_WEBP, {})
    for index, data in enumerate(document.images):
        if data.startswith(b"RIFF"):
            document.set_picture(index, document.picture(index))


def _own_base_colours(document: Document) -> None:
    taken = set()
    for material in document.all("materials"):
        if use := base_colour_texture(material):
            texture = document.json["textures"][use["index"]]
            if (image := texture["source"]) in taken:
                document.images.append(document.images[image])
                copy = document.append("images", document.json["images"][image])
                use["index"] = document.append("textures", texture | {"source": copy})
            taken.add(image)
