"""One character as a binary glTF file."""

from pathlib import Path

import cv2
import pygltflib as gltf
import torch
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.rig.params import FaceParams
from playerface.rig.rig import Rig
from playerface_data.pictures import as_pixels
from playerface_render import Topology, vertex_normals

# Pigments are brighter than the colours that they stand for, by about what the default light takes away.
_EXPOSURE = 0.88
_JPEG_QUALITY = 93


@torch.no_grad()
def write_glb(rig: Rig, params: FaceParams, path: Path) -> None:
    """The expression is the morph targets' default weights, the pose is left out, and the rest is baked in."""
    if len(params.identity) != 1:
        raise PlayerfaceError(f"{path}: a GLB holds one character, not {len(params.identity)}")
    count = len(rig.expression_names)
    faces = rig.neutral(1 + count)
    faces.identity[:], faces.traits[:] = params.identity, params.traits
    faces.expression[1:] = torch.eye(count)
    # Skinning is linear in the blendshapes, so these differences reproduce any mixture of expressions exactly.
    positions = rig.vertices(faces)
    normals = vertex_normals(positions, Topology(rig.mesh.triangles))
    # glTF has one index for all of a vertex's attributes, so vertices are split along the UV seams.
    corners = torch.stack([rig.mesh.triangles.flatten(), rig.surface.uv_triangles.flatten()], 1).long()
    pairs, indices = corners.unique(dim=0, return_inverse=True)
    positions, normals = positions[:, pairs[:, 0]], normals[:, pairs[:, 0]]

    file = _File()
    primitive = gltf.Primitive(
        attributes=gltf.Attributes(
            POSITION=file.add_vectors(positions[0]),
            NORMAL=file.add_vectors(normals[0]),
            TEXCOORD_0=file.add_vectors(rig.surface.uv[pairs[:, 1]]),
        ),
        indices=file.add_indices(indices),
        material=0,
        targets=[
            gltf.Attributes(POSITION=file.add_vectors(moved), NORMAL=file.add_vectors(turned))
            for moved, turned in zip(positions[1:] - positions[0], normals[1:] - normals[0], strict=True)
        ],
    )
    document = file.document
    document.materials = [_material(rig, params, file)]
    weights, names = params.expression[0].tolist(), {"targetNames": rig.expression_names}
    document.meshes = [gltf.Mesh(name="head", primitives=[primitive], weights=weights, extras=names)]
    document.nodes = [gltf.Node(name="character", mesh=0)]
    document.scenes, document.scene = [gltf.Scene(nodes=[0])], 0
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file.finish())


def _material(rig: Rig, params: FaceParams, file: "_File") -> gltf.Material:
    colours, traits = params.colours.to(rig.mesh.rest), rig.traits
    albedo, gloss = rig.surface.dye(rig.surface.layers()[None], colours)
    if len(traits.marking):
        marked = (..., *traits.window_in(albedo.shape[-1]))
        amounts, pigments = params.traits.to(colours), rig.surface.pigments(colours)
        albedo[marked] = traits.mark(albedo[marked], traits.marks()[None], amounts, pigments)
    surface = gltf.PbrMetallicRoughness(
        baseColorTexture=file.add_texture(_EXPOSURE * albedo[0]),
        metallicRoughnessTexture=file.add_texture(0.85 - 0.8 * gloss[0, :, ::2, ::2].expand(3, -1, -1)),
        metallicFactor=0.0,
    )
    # A lash is a flat strip.
    return gltf.Material(name="head", pbrMetallicRoughness=surface, doubleSided=True, alphaCutoff=None)


class _File:
    def __init__(self) -> None:
        self.document = gltf.GLTF2(asset=gltf.Asset(generator="playerface"))
        self._blob = bytearray()

    def add_vectors(self, vectors: Tensor) -> int:
        values = vectors.cpu().numpy().astype("<f4")
        return self._add_accessor(
            gltf.Accessor(
                bufferView=self._add_view(values.tobytes(), gltf.ARRAY_BUFFER),
                componentType=gltf.FLOAT,
                count=len(values),
                type=f"VEC{values.shape[1]}",
                min=values.min(0).tolist(),
                max=values.max(0).tolist(),
            )
        )

    def add_indices(self, indices: Tensor) -> int:
        view = self._add_view(indices.cpu().numpy().astype("<u4").tobytes(), gltf.ELEMENT_ARRAY_BUFFER)
        return self._add_accessor(
            gltf.Accessor(bufferView=view, componentType=gltf.UNSIGNED_INT, count=len(indices), type=gltf.SCALAR)
        )

    def add_texture(self, picture: Tensor) -> gltf.TextureInfo:
        """From RGB [3, h, w] in 0..1."""
        bgr = as_pixels(picture.flip(0)[None])[0]
        _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        self.document.images.append(gltf.Image(mimeType="image/jpeg", bufferView=self._add_view(jpeg.tobytes())))
        self.document.textures.append(gltf.Texture(source=len(self.document.images) - 1))
        return gltf.TextureInfo(index=len(self.document.textures) - 1)

    def finish(self) -> bytes:
        self.document.buffers = [gltf.Buffer(byteLength=len(self._blob))]
        self.document.set_binary_blob(bytes(self._blob))
        return b"".join(self.document.save_to_bytes())

    def _add_accessor(self, accessor: gltf.Accessor) -> int:
        self.document.accessors.append(accessor)
        return len(self.document.accessors) - 1

    def _add_view(self, data: bytes, target: int | None = None) -> int:
        view = gltf.BufferView(buffer=0, byteOffset=len(self._blob), byteLength=len(data), target=target)
        self.document.bufferViews.append(view)
        self._blob += data + bytes(-len(data) % 4)
        return len(self.document.bufferViews) - 1
