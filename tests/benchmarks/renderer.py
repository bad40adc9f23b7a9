"""Times the renderer on one core, forward and backward: `python tests/benchmarks/renderer.py`."""

import argparse
import importlib.util
import statistics
import sys
import time
from pathlib import Path

import torch

from playerface.rig import load_rig, random_faces
from playerface.rig.views import aligned_view
from playerface_render import Lighting, Rasteriser, Topology, sample_texture, shade, skin, to_picture, vertex_normals

sys.path.insert(0, str(Path(__file__).parents[1] / "render"))

from meshes import CAMERA, bumpy_ball, turned


def milliseconds(forward, inputs, repeats):
    """The median CPU time of this thread for `forward` and its backward pass; other load on the machine is left out."""
    incoming = torch.rand_like(forward())
    times = []
    for _ in range(repeats + 1):
        start = time.thread_time()
        torch.autograd.grad(forward(), inputs, incoming)
        times.append(time.thread_time() - start)
    return 1000 * statistics.median(times[1:])


def time_ours(backend, clip, topology, size, repeats):
    rasteriser = Rasteriser(backend)
    clip, colours = clip.clone().requires_grad_(), torch.rand(*clip.shape[:2], 3, requires_grad=True)

    def forward():
        fragments = rasteriser.rasterise(clip, topology, size)
        return rasteriser.antialias(rasteriser.interpolate(colours, fragments), fragments)

    return milliseconds(forward, [clip, colours], repeats) / len(clip)


def time_drtk(clip, topology, size, repeats, edges):
    import drtk

    triangles = topology.triangles
    points = torch.cat([to_picture(clip) * size - 0.5, clip[..., 3:]], -1).requires_grad_()
    colours = torch.rand(*clip.shape[:2], 3, requires_grad=True)

    def forward():
        ids = drtk.rasterize(points, triangles, size, size)
        _, barycentrics = drtk.render(points, triangles, ids)
        image = drtk.interpolate(colours, triangles, ids, barycentrics)
        return drtk.edge_grad_estimator(points, triangles, barycentrics, image, ids) if edges else image

    return milliseconds(forward, [points, colours], repeats) / len(clip)


def compare_rasterisers(scenes, repeats):
    print("Rasterise, interpolate three channels, antialias; ms per image")
    print("mesh   triangles    px  covered   numba  reference    DRTK  DRTK, no edges")
    for name, clip, topology, size in scenes:
        covered = Rasteriser().rasterise(clip, topology, size).mask.mean()
        ours = time_ours("numba", clip, topology, size, repeats)
        plain = time_ours("reference", clip[:1], topology, size, 1)
        row = f"{name:6}{len(topology.triangles):10}{size:6}{covered:9.0%}{ours:8.2f}{plain:11.1f}"
        if importlib.util.find_spec("drtk"):
            with_edges, without = (time_drtk(clip, topology, size, repeats, edges) for edges in (True, False))
            row += f"{with_edges:8.2f}{without:16.2f}"
        print(row, flush=True)


def time_training_chain(repeats, batch=16, size=128, shapes=22, bones=50):
    """Sliders' output to a lit, textured picture, stage by stage and whole."""
    rest, topology = bumpy_ball(20_000)
    rasteriser = Rasteriser()
    blendshapes = 0.001 * torch.randn(shapes, *rest.shape)
    bone_indices, bone_weights = torch.randint(bones, (len(rest), 4)).int(), torch.full((len(rest), 4), 0.25)
    coefficients, transforms = torch.rand(batch, shapes), torch.eye(3, 4).repeat(batch, bones, 1, 1)
    uv, texture = 0.5 + 0.35 * rest[None, :, :2], torch.rand(1, 3, 2 * size, 2 * size)
    lighting = Lighting(torch.full((3,), 0.3), torch.randn(batch, 3, 3), torch.rand(batch, 3, 3), specular=0.2)
    stages = {}

    def run(name, function, *inputs):
        """Times a stage alone, the first time that it is met."""
        if name not in stages:
            leaves = [tensor.detach().requires_grad_() for tensor in inputs]
            stages[name] = milliseconds(lambda: function(*leaves), leaves, repeats)
        return function(*inputs)

    def draw(vertices, normals):
        fragments = rasteriser.rasterise(CAMERA.to_clip(vertices), topology, size)
        return fragments, rasteriser.interpolate(uv, fragments), rasteriser.interpolate(normals, fragments)

    def forward():
        vertices = run(
            "skin", lambda c, t: skin(rest, blendshapes, c, bone_indices, bone_weights, t), coefficients, transforms
        )
        normals = run("vertex_normals", lambda v: vertex_normals(v, topology), vertices)
        fragments, pixel_uv, pixel_normals = draw(vertices, normals)
        albedo = run("sample_texture", sample_texture, texture, pixel_uv)
        return rasteriser.antialias(run("shade", lambda a, n: shade(a, n, lighting), albedo, pixel_normals), fragments)

    whole = milliseconds(forward, [tensor.requires_grad_() for tensor in (coefficients, transforms, texture)], repeats)
    print(f"\nA training batch: {batch} images of {size} px, {len(topology.triangles)} triangles; ms per batch")
    for name, cost in (stages | {"the rest": whole - sum(stages.values()), "whole": whole}).items():
        print(f"{name:16}{cost:8.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rig = load_rig()
    heads = aligned_view(rig).camera.to_clip(rig.vertices(random_faces(rig, options.batch, torch.default_generator)))
    scenes = [("head", heads, Topology(rig.mesh.triangles), size) for size in (256, 128)]
    for triangle_count, size in ((20_000, 256), (20_000, 128), (1_000, 256), (100_000, 512)):
        vertices, topology = bumpy_ball(triangle_count)
        scenes.append(("ball", CAMERA.to_clip(1.15 * turned(vertices, options.batch)), topology, size))
    compare_rasterisers(scenes, options.repeats)
    time_training_chain(options.repeats)


if __name__ == "__main__":
    main()
