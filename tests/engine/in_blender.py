"""Runs inside Blender: imports a GLB, and saves its triangles in each of some poses. See `peers.blender_triangles`."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

np.bool = bool  # Blender 3.4's importer is older than Debian's NumPy
TO_BLENDER = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))


def objects(kind):
    return [one for one in bpy.context.scene.objects if one.type == kind]


def set_morphs(amounts):
    keys = [key for one in objects("MESH") if one.data.shape_keys for key in one.data.shape_keys.key_blocks]
    assert set(amounts) <= {key.name for key in keys}, "no such morph target"
    for key in keys:
        key.slider_min, key.value = -1, amounts.get(key.name, 0)


def set_bones(moves):
    bones = [(one, bone) for one in objects("ARMATURE") for bone in one.pose.bones]
    assert set(moves) <= {bone.name for _, bone in bones}, "no such bone"
    for armature, bone in bones:
        frame = TO_BLENDER.inverted() @ armature.matrix_world @ bone.bone.matrix_local
        bone.matrix_basis = frame.inverted() @ Matrix(moves.get(bone.name, Matrix())) @ frame


def triangles(one):
    mesh = one.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    points, corners = np.empty(3 * len(mesh.vertices), "f4"), np.empty(len(mesh.loops), "i4")
    mesh.vertices.foreach_get("co", points)
    mesh.loops.foreach_get("vertex_index", corners)
    placed = np.array(TO_BLENDER.inverted() @ one.matrix_world)
    return (points.reshape(-1, 3) @ placed[:3, :3].T + placed[:3, 3])[corners.reshape(-1, 3)]


glb, folder = sys.argv[-2], Path(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=glb, bone_heuristic="BLENDER")
for number, (morphs, bones) in enumerate(json.loads((folder / "poses.json").read_text())):
    if morphs is not None:
        set_morphs(morphs)
    if bones is not None:
        set_bones(bones)
    # Newer importers add a sphere to draw the bones with.
    meshes = [one for one in objects("MESH") if one.visible_get()]
    np.savez(folder / f"{number}.npz", **{one.name: triangles(one) for one in meshes})
