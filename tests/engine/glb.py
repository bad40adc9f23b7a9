"""A GLB's contents and its vertices, as the glTF specification defines them. It uses nothing of playerface's."""

import io
import json
import struct

import numpy as np
from PIL import Image

_COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def moved_by(translation):
    matrix = np.eye(4)
    matrix[:3, 3] = translation
    return matrix


class Glb:
    def __init__(self, path):
        content = path.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        self.document, self._blob = json.loads(content[20 : 20 + length]), content[28 + length :]
        nodes, (skin,) = self.document["nodes"], self.document["skins"]
        self.meshes = {node["name"]: self.document["meshes"][node["mesh"]] for node in nodes if "mesh" in node}
        self.joints = [nodes[joint]["name"] for joint in skin["joints"]]
        self.parents = {nodes[child]["name"]: node["name"] for node in nodes for child in node.get("children", [])}
        self.rest = {nodes[joint]["name"]: moved_by(nodes[joint]["translation"]) for joint in skin["joints"]}
        self.inverse_binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)

    def read(self, index):
        accessor = self.document["accessors"][index]
        kind, shape = _COMPONENTS[accessor["componentType"]], (accessor["count"], _WIDTHS[accessor["type"]])
        values = np.frombuffer(self._view(accessor), kind).reshape(shape).copy()
        if sparse := accessor.get("sparse"):
            rows = np.frombuffer(self._view(sparse["indices"]), _COMPONENTS[sparse["indices"]["componentType"]])
            values[rows] = np.frombuffer(self._view(sparse["values"]), kind).reshape(-1, shape[1])
        return values

    def picture(self, slot):
        texture = self.document["textures"][self.document["materials"][0]["pbrMetallicRoughness"][slot]["index"]]
        return np.asarray(Image.open(io.BytesIO(self._view(self.document["images"][texture["source"]])))) / 255

    def morph_names(self, mesh="character"):
        return self.meshes[mesh].get("extras", {}).get("targetNames", [])

    def corners(self, attribute, mesh="character", morphs=None):
        """[T, 3, n] before skinning. `morphs` are weights by name, in place of the file's own."""
        (primitive,), names = self.meshes[mesh]["primitives"], self.morph_names(mesh)
        weights = self.meshes[mesh].get("weights", []) if morphs is None else [morphs.get(name, 0) for name in names]
        values = self.read(primitive["attributes"][attribute])
        for weight, target in zip(weights, primitive.get("targets", []), strict=True):
            if weight and attribute in target:
                values = values + weight * self.read(target[attribute])
        return values[self.read(primitive["indices"]).reshape(-1, 3)]

    def world(self, pose):
        """[J, 4, 4] from each joint's transform within its parent."""
        placed = {}
        for name in self.joints:
            placed[name] = placed[self.parents[name]] @ pose[name] if name in self.parents else pose[name]
        return np.array([*placed.values()])

    def triangles(self, meshes=None, morphs=None, skinning=None):
        """[T, 3, 3]. `skinning` [J, 4, 4] is each joint's world matrix times its inverse bind matrix."""
        skinning = self.world(self.rest) @ self.inverse_binds if skinning is None else skinning
        parts = []
        for mesh in meshes or self.meshes:
            blend = np.einsum(
                "tck,tckij->tcij", self.corners("WEIGHTS_0", mesh), skinning[self.corners("JOINTS_0", mesh), :3]
            )
            points = self.corners("POSITION", mesh, morphs)
            parts.append(np.einsum("tcij,tcj->tci", blend[..., :3], points) + blend[..., 3])
        return np.concatenate(parts)

    def _view(self, owner):
        view = self.document["bufferViews"][owner["bufferView"]]
        return self._blob[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]
