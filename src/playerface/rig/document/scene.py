"""The triangles that a document shows, where its nodes and skins put them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from playerface.rig.document.document import Document, Json
from playerface.rig.document.plain import base_colour_texture

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_VERTICES = 2_000_000


def node_name(document: Document, node: int) -> str:
    return str(document.json["nodes"][node].get("name") or f"node{node}")


def node_parents(document: Document) -> dict[int, int]:
    return {child: index for index, node in enumerate(document.all("nodes")) for child in node.get("children", [])}


def world_matrices(document: Document) -> np.ndarray:
    """[nodes, 4, 4]"""
    worlds = np.array([_local_matrix(node) for node in document.all("nodes")]).reshape(-1, 4, 4)
    for node, parent in _descend(document, sorted(set(range(len(worlds))) - node_parents(document).keys())):
        if parent is not None:
            worlds[node] = worlds[parent] @ worlds[node]
    return worlds


def inverse_binds(document: Document, skin: Json) -> np.ndarray:
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (len(skin["joints"]), 1, 1))
    return document.floats(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(skin["joints"])].mT


@dataclass(frozen=True)
class Primitive:
    document: Document
    node: int
    json: Json
    worlds: np.ndarray  # of every node

    @property
    def mesh(self) -> Json:
        return dict(self.document.json["meshes"][self._node["mesh"]])

    @property
    def material(self) -> int:
        return int(self.json.get("material", -1))

    @property
    def count(self) -> int:
        return len(self.attribute("POSITION"))

    def attribute(self, name: str) -> np.ndarray:
        return self.document.floats(self.json["attributes"][name])

    @cached_property
    def morphs(self) -> dict[str, Json]:
        """The targets that move vertices, by name."""
        names: list[str] = next((one["targetNames"] for one in self._extras if "targetNames" in one), [])
        return {
            str(names[index]) if index < len(names) else f"{node_name(self.document, self.node)}.{index}": target
            for index, target in enumerate(self.json.get("targets", []))
            if "POSITION" in target
        }

    @cached_property
    def influences(self) -> tuple[np.ndarray, np.ndarray]:
        """[V, 4n] places in the skin's list of joints, and their weights. Unskinned, there are none."""
        sets = [name[7:] for name in self.json["attributes"] if name.startswith("JOINTS_") and "skin" in self._node]
        if not sets:
            return np.zeros((self.count, 0), int), np.zeros((self.count, 0))
        joints, weights = (np.hstack([self.attribute(f"{kind}_{n}") for n in sets]) for kind in ("JOINTS", "WEIGHTS"))
        return joints.astype(int), weights / weights.sum(1, keepdims=True).clip(1e-9)

    @property
    def bones(self) -> np.ndarray:
        """The node of each of the influences."""
        places, _ = self.influences
        return np.array(self._skin["joints"])[places] if places.size else places

    @cached_property
    def to_world(self) -> np.ndarray:
        """[V, 3, 4]"""
        places, weights = self.influences
        if not places.size:
            return np.broadcast_to(self.worlds[self.node, :3], (self.count, 3, 4))
        bound = self.worlds[self._skin["joints"]] @ inverse_binds(self.document, self._skin)
        return np.einsum("vi,vijk->vjk", weights, bound[places, :3])

    @cached_property
    def positions(self) -> np.ndarray:
        """In the world, with the morph targets at their saved weights."""
        local = self.attribute("POSITION")
        weights = self._node.get("weights") or self.mesh.get("weights") or []
        for weight, target in zip(weights, self.json.get("targets", []), strict=False):
            if weight and "POSITION" in target:
                local = local + weight * self.document.floats(target["POSITION"])
        return np.matvec(self.to_world[..., :3], local) + self.to_world[..., 3]

    @cached_property
    def triangles(self) -> np.ndarray:
        """Anticlockwise from outside, even under a mirroring node."""
        order = self.document.arrays[self.json["indices"]][:, 0] if "indices" in self.json else np.arange(self.count)
        order, mode = order.astype(int), self.json.get("mode", _TRIANGLES)
        if order.max() >= self.count:
            raise ValueError("a triangle names a vertex that is not there")
        steps = np.arange(len(order) - 2)
        corners = {
            _TRIANGLES: np.arange(len(order) // 3 * 3).reshape(-1, 3),
            _STRIP: np.c_[steps, steps + 1 + steps % 2, steps + 2 - steps % 2],
            _FAN: np.c_[steps + 1, steps + 2, 0 * steps],
        }[mode]
        return order[corners[:, ::-1] if np.linalg.det(self.to_world[0, :, :3]) < 0 else corners]

    @cached_property
    def uv(self) -> np.ndarray:
        """Into the base colour texture."""
        use = base_colour_texture(self.document.json["materials"][self.material]) if self.material >= 0 else None
        change = (use or {}).get("extensions", {}).get("KHR_texture_transform", {})
        name = f"TEXCOORD_{change.get('texCoord', (use or {}).get('texCoord', 0))}"
        if use is None or name not in self.json["attributes"]:
            return np.full((self.count, 2), 0.5)
        cos, sin = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
        return (self.attribute(name) * change.get("scale", 1)) @ [[cos, -sin], [sin, cos]] + change.get("offset", 0)

    @property
    def _node(self) -> Json:
        return dict(self.document.json["nodes"][self.node])

    @property
    def _skin(self) -> Json:
        return dict(self.document.json["skins"][self._node["skin"]])

    @property
    def _extras(self) -> list[Json]:
        return [owner["extras"] for owner in (self.mesh, self.json) if isinstance(owner.get("extras"), dict)]


def shown_primitives(document: Document) -> list[Primitive]:
    """Always in the same order, by which a rig knows their vertices."""
    worlds, nodes, scenes = world_matrices(document), document.all("nodes"), document.all("scenes")
    roots = scenes[document.json.get("scene", 0)].get("nodes", []) if scenes else []
    primitives = [
        Primitive(document, node, primitive, worlds)
        for node in sorted(node for node, _ in _descend(document, roots))
        if "mesh" in nodes[node]
        for primitive in document.json["meshes"][nodes[node]["mesh"]]["primitives"]
        if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]
    ]
    if not 0 < sum(primitive.count for primitive in primitives) <= _MOST_VERTICES:
        raise ValueError(f"its scene has no triangles, or over {_MOST_VERTICES:,} vertices")
    return primitives


def _descend(document: Document, roots: list[int]) -> list[tuple[int, int | None]]:
    """Each node under the roots with its parent, parents first."""
    found: list[tuple[int, int | None]] = [(root, None) for root in roots]
    for node, _ in found:
        found += [(child, node) for child in document.json["nodes"][node].get("children", [])]
        if len(found) > len(document.json["nodes"]):
            raise ValueError("its nodes do not form a tree")
    return found


def _local_matrix(node: Json) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
