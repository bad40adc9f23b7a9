"""All that a document shows, as one mesh."""

from dataclasses import dataclass, replace

import numpy as np

from playerface.rig.document.document import Document
from playerface.rig.document.materials import base_colour, is_see_through
from playerface.rig.document.scene import Primitive, node_name, shown_primitives
from playerface.rigging.head import Bools, Floats, Ints


@dataclass(frozen=True)
class Model:
    document: Document
    primitives: list[Primitive]
    frame: Floats  # [3, 4] from the document's world to that of `vertices`
    vertices: Floats  # [V, 3]
    uv: Floats  # [V, 2]
    nodes: Ints  # [V]
    materials: Ints  # [V]
    triangles: Ints  # [T, 3]
    solid: Bools  # [T]; the renderer has no transparency, so it leaves out the rest
    pictures: dict[int, np.ndarray]  # each material's base colour

    @classmethod
    def of(cls, document: Document) -> "Model":
        primitives = shown_primitives(document)
        counts = [one.count for one in primitives]
        starts = np.cumsum([0, *counts[:-1]])
        triangles = np.concatenate([one.triangles + start for one, start in zip(primitives, starts, strict=True)])
        uv = np.concatenate([one.uv for one in primitives])
        nodes, materials = np.repeat([(one.node, one.material) for one in primitives], counts, 0).T
        pictures = {material: base_colour(document, material) for material in np.unique(materials).tolist()}
        solid = np.ones(len(triangles), bool)
        for material, picture in pictures.items():
            if is_see_through(document, material):
                own = materials[triangles[:, 0]] == material
                inner = (np.eye(3) + 1 / 3) / 2 @ uv[triangles[own]]
                solid[own] = texels_at(picture, inner)[..., 3].mean(1) > 127
        vertices = np.concatenate([one.positions for one in primitives])
        return cls(document, primitives, np.eye(3, 4), vertices, uv, nodes, materials, triangles, solid, pictures)

    def moved(self, matrix: Floats) -> "Model":
        """By a [3, 4] affine transform."""
        vertices = self.vertices @ matrix[:, :3].T + matrix[:, 3]
        return replace(self, frame=matrix @ np.vstack([self.frame, (0, 0, 0, 1)]), vertices=vertices)

    def name(self, node: int) -> str:
        return node_name(self.document, node)

    @property
    def morph_names(self) -> list[str]:
        return [*dict.fromkeys(name for one in self.primitives for name in one.morphs)]

    def offsets(self, weights: dict[str, float]) -> Floats:
        """[V, 3]: how a mixture of morph targets moves the vertices."""
        parts = []
        for one in self.primitives:
            local = np.zeros((one.count, 3))
            for name in one.morphs.keys() & weights.keys():
                local += weights[name] * self.document.floats(one.morphs[name]["POSITION"])
            parts.append(np.matvec(one.to_world[..., :3], local))
        return np.concatenate(parts) @ self.frame[:, :3].T

    def influences(self) -> tuple[Ints, Floats]:
        """[V, n] nodes and their weights. A mesh with no skin follows its own node."""
        width = max(1, *(one.bones.shape[1] for one in self.primitives))
        bones, weights = self.nodes[:, None].repeat(width, 1), np.eye(1, width).repeat(len(self.nodes), 0)
        start = 0
        for one in self.primitives:
            own = slice(start, start := start + one.count), slice(one.bones.shape[1])
            bones[own], weights[own] = one.bones, one.influences[1]
        return bones, weights

    @property
    def pivots(self) -> Floats:
        """[nodes, 3]"""
        return self.primitives[0].worlds[:, :, 3] @ self.frame.T


def texels_at(picture: np.ndarray, uv: Floats) -> np.ndarray:
    height, width = picture.shape[:2]
    return picture[np.floor(uv[..., 1] * height).astype(int) % height, np.floor(uv[..., 0] * width).astype(int) % width]
