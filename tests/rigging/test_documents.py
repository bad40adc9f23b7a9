"""The ways in which tools store one square."""

import base64
import io
import json

import DracoPy
import meshoptimizer
import numpy as np
import pytest
from PIL import Image

from playerface.errors import PlayerfaceError
from playerface.rig.document.materials import base_colour
from playerface.rig.document.plain import make_plain
from playerface.rig.document.reading import blaming, parse_document, read_document
from playerface.rig.document.scene import shown_primitives
from playerface.rig.document.writing import as_glb

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], "<f4")
TRIANGLES = np.array([(0, 1, 2), (2, 1, 3)], "<u4")


class Square(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"}, buffers=[], bufferViews=[], accessors=[])
        self.primitive = {"attributes": {"POSITION": self.accessor(POINTS, "VEC3")}}
        self.primitive["indices"] = self.accessor(TRIANGLES.ravel(), "SCALAR", 5125)
        self.update(scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}], meshes=[{"primitives": [self.primitive]}])

    def view(self, data, **settings):
        self["buffers"].append({"uri": "data:;base64," + base64.b64encode(bytes(data)).decode()})
        self["bufferViews"].append({"buffer": len(self["buffers"]) - 1, "byteLength": len(bytes(data)), **settings})
        return len(self["bufferViews"]) - 1

    def accessor(self, values, kind, component=5126):
        place = {"bufferView": self.view(values), "count": len(values)}
        self["accessors"].append(place | {"type": kind, "componentType": component})
        return len(self["accessors"]) - 1

    def read(self, folder):
        (folder / "square.gltf").write_bytes(json.dumps(self, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
        document = read_document(folder / "square.gltf")
        with blaming("square.gltf"):
            make_plain(document)
            assert all(len(one.triangles) for one in shown_primitives(document))
        return parse_document(as_glb(document))


def sparse(square):
    del square["accessors"][0]["bufferView"]
    rows = {"bufferView": square.view(np.uint8([1, 2, 3])), "componentType": 5121}
    square["accessors"][0]["sparse"] = {"count": 3, "indices": rows, "values": {"bufferView": square.view(POINTS[1:])}}


def quantised(square):
    view = square.view(np.pad(POINTS * 32767, ((0, 0), (0, 1))).astype("<i2"), byteStride=8)
    square["accessors"][0] |= {"bufferView": view, "componentType": 5122, "normalized": True}
    square["extensionsRequired"] = ["KHR_mesh_quantization"]


def meshopt(square):
    for accessor, packed, settings in (
        (0, meshoptimizer.encode_vertex_buffer(POINTS), {"mode": "ATTRIBUTES", "count": 4, "byteStride": 12}),
        (1, meshoptimizer.encode_index_buffer(TRIANGLES.ravel()), {"mode": "TRIANGLES", "count": 6, "byteStride": 4}),
    ):
        packing = square["bufferViews"][square.view(packed)] | settings
        square["bufferViews"][accessor] = {"buffer": 99, "extensions": {"EXT_meshopt_compression": packing}}


def draco(square):
    packed = DracoPy.encode(POINTS, TRIANGLES, preserve_order=True)
    ids = {"POSITION": DracoPy.decode(packed).attributes[0]["unique_id"]}
    square.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": square.view(packed), "attributes": ids}
    }
    for accessor in square["accessors"]:
        del accessor["bufferView"]


def strip(square):
    del square.primitive["indices"]
    square.primitive["mode"] = 5


def eight_weights(square):
    """Each joint is off to one side, and only all eight together cancel out."""
    square["nodes"] += [{"translation": [(-1) ** (joint // 4), 0, 0]} for joint in range(8)]
    square["nodes"][0] |= {"skin": 0, "translation": [5, 5, 5]}
    square["skins"] = [{"joints": [*range(1, 9)]}]
    for half in range(2):
        joints = np.tile(np.arange(4, dtype="u1") + 4 * half, (4, 1))
        square.primitive["attributes"][f"JOINTS_{half}"] = square.accessor(joints, "VEC4", 5121)
        square.primitive["attributes"][f"WEIGHTS_{half}"] = square.accessor(np.full((4, 4), 1 / 8, "<f4"), "VEC4")


@pytest.mark.parametrize("store", [sparse, quantised, meshopt, draco, strip, eight_weights])
def test_every_storage_gives_the_same_square(store, tmp_path):
    store(square := Square())
    document = square.read(tmp_path)
    (primitive,) = shown_primitives(document)
    corners = primitive.positions[primitive.triangles]
    np.testing.assert_allclose(corners.mean(1), POINTS[TRIANGLES].mean(1), atol=1e-3)
    assert (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] > 0.99).all()
    assert "extensionsRequired" not in document.json


def test_a_mirrored_instance_gets_its_own_vertices_and_still_faces_out(tmp_path):
    square = Square()
    square["nodes"].append({"mesh": 0, "scale": [-1, 1, 1]})
    square["scenes"][0]["nodes"].append(1)
    first, second = shown_primitives(square.read(tmp_path))
    assert first.json["attributes"]["POSITION"] != second.json["attributes"]["POSITION"]
    a, b, c = second.positions[second.triangles[0]]
    assert np.cross(b - a, c - a)[2] == 1


def test_a_webp_texture_becomes_one_that_engines_read(tmp_path):
    Image.new("RGB", (8, 8), (200, 100, 50)).save(tmp_path / "my skin.webp", lossless=True)
    square = Square()
    square.update(images=[{"uri": "my%20skin.webp"}], textures=[{"extensions": {"EXT_texture_webp": {"source": 0}}}])
    square["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    document = square.read(tmp_path)
    assert Image.open(io.BytesIO(document.images[0])).format == "JPEG"
    np.testing.assert_allclose(base_colour(document, 0)[4, 4], (200, 100, 50, 255), atol=2)


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("buffers", {"uri": "../outside.bin"}, "outside its folder"),
        ("buffers", {"uri": "file:outside.bin"}, "outside its folder"),
        ("buffers", {"uri": "gone.bin"}, "gone.bin is missing"),
        ("bufferViews", {"byteLength": 999}, "cut short"),
        ("accessors", {"count": 10**10}, "over 1 GB"),
        ("accessors", {"count": 2}, "vertex that is not there"),
        ("nodes", {"children": [0]}, "do not form a tree"),
        ("scenes", {"nodes": []}, "no triangles"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(kind, change, cause, tmp_path):
    (tmp_path / "outside.bin").write_bytes(bytes(POINTS))
    (tmp_path / "model").mkdir()
    square = Square()
    square[kind][0] |= change
    with pytest.raises(PlayerfaceError, match=f"square.gltf: .*{cause}"):
        square.read(tmp_path / "model")
