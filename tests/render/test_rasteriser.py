import itertools
import logging
import multiprocessing
import pickle
import subprocess
import sys

import pytest
import torch
from torch.testing import assert_close

from playerface_render import Camera, Rasteriser, RenderError, Topology
from playerface_render.raster import cuda_silhouettes, reference
from playerface_render.raster.pixel_space import to_pixel_space

from .devices import on_a_gpu
from .meshes import CAMERA, bumpy_ball, loose_triangles, rectangles, turned


@pytest.fixture(params=["numba", "reference"])
def rasteriser(request):
    torch.manual_seed(0)
    return Rasteriser(request.param)


def draw(rasteriser, clip, topology, colours, size):
    fragments = rasteriser.rasterise(clip, topology, size)
    return rasteriser.antialias(rasteriser.interpolate(colours, fragments), fragments)


def draw_with_gradients(rasteriser, clip, topology, size, shared=False):
    torch.manual_seed(0)
    leaves = clip.clone().requires_grad_(), torch.rand(1 if shared else len(clip), clip.shape[1], 3, requires_grad=True)
    image = draw(rasteriser, leaves[0], topology, leaves[1], size)
    return image, *torch.autograd.grad(image, leaves, torch.rand_like(image))


def ball_scene(triangles=800, batch=2):
    vertices, topology = bumpy_ball(triangles)
    return CAMERA.to_clip(turned(vertices, batch)), topology


def soup_scene():
    """Large triangles that cut through each other, the near and far planes, and the plane of the camera."""
    torch.manual_seed(1)
    camera = Camera(position=(0, 0, 1.5), focal=0.5, near=0.7, far=2.2, aspect=1.5)
    points = torch.randn(2, 45, 3)
    return camera, points, loose_triangles(15)


def test_row_zero_is_the_top_and_pixels_are_sampled_at_their_centres(rasteriser):
    clip, topology = rectangles((0.4 / 8, 0.6 / 4, 3.6 / 8, 2.4 / 4, 0))
    expected = torch.zeros(4, 8)
    expected[1, :4] = 1
    assert_close(rasteriser.rasterise(clip, topology, (4, 8)).mask[0, ..., 0], expected)


def test_each_pixel_shows_what_a_ray_through_it_hits(rasteriser):
    camera, points, topology = soup_scene()
    fragments = rasteriser.rasterise(camera.to_clip(points), topology, (20, 30))
    row, column = torch.meshgrid(torch.arange(20.0) + 0.5, torch.arange(30.0) + 0.5, indexing="ij")
    rays = torch.stack([column - 15, 10 - row, torch.full_like(row, -30 * camera.focal)], -1) / (30 * camera.focal)
    corners = (points - torch.tensor(camera.position)).view(2, 1, 1, 15, 3, 3)
    shares = (rays[:, :, None, None].double() @ corners.double().inverse())[..., 0, :]
    distance = 1 / shares.sum(-1)
    hit = (shares >= 0).all(-1) & (distance > camera.near) & (distance < camera.far)
    nearest, ids = torch.where(hit, distance, torch.inf).min(-1)
    seen = nearest.isfinite()
    assert_close(fragments.triangle_ids, torch.where(seen, ids, -1).int())
    expected = torch.where(seen[..., None], torch.tensor(camera.position) + rays * nearest[..., None].float(), 0)
    assert_close(rasteriser.interpolate(points, fragments), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("size", [7, 12, 36])
def test_edges_and_vertices_exactly_on_pixel_centres_leave_no_cracks(rasteriser, size):
    lines = [0, *((torch.arange(0, size, 2) + 0.5) / size).tolist(), 1]
    spans = list(itertools.pairwise(lines))
    clip, topology = rectangles(*((left, top, right, bottom, 0) for left, right in spans for top, bottom in spans))
    assert rasteriser.rasterise(clip, topology, size).mask.all()


def test_separate_indices_give_a_seam(rasteriser):
    clip, topology = rectangles((0, 0, 1, 1, 0))
    fragments = rasteriser.rasterise(clip, topology, 5)
    image = rasteriser.interpolate(torch.tensor([[[3.0], [7.0]]]), fragments, torch.tensor([[0] * 3, [1] * 3]))
    assert_close(image[..., 0], 3.0 + 4 * fragments.triangle_ids)


@pytest.mark.parametrize(("scene", "shared"), [("coarse", False), ("coarse", True), ("dense", False), ("soup", False)])
def test_numba_matches_the_reference_on_values_and_gradients(scene, shared):
    if scene == "soup":
        camera, points, topology = soup_scene()
        clip = camera.to_clip(points)
    else:
        clip, topology = ball_scene(200 if scene == "coarse" else 20_000)
    ours, plain = (
        draw_with_gradients(Rasteriser(name), clip, topology, (48, 64), shared) for name in ("numba", "reference")
    )
    assert_close(ours[0], plain[0])
    assert_close(ours[1:], plain[1:], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("device", ["cpu", on_a_gpu])
@pytest.mark.parametrize("scene", ["dense", "soup", "wound both ways"])
def test_the_cuda_silhouette_search_matches_the_reference(request, scene, device):
    if device == "cpu":
        request.getfixturevalue("emulated_gpu")
    clip, topology = ball_scene(5000)
    if scene == "soup":
        camera, points, topology = soup_scene()
        clip = camera.to_clip(points)
    elif scene == "wound both ways":
        topology = Topology(torch.cat([topology.triangles[::2], topology.triangles[1::2].flip(1)]))
    size = (33, 45)
    found = to_pixel_space(clip, *size), topology, Rasteriser().rasterise(clip, topology, size).triangle_ids
    ours, plain = (
        sorted(torch.stack(module.find_crossings(*(part.to(device) for part in found)), 1).tolist())
        for module in (cuda_silhouettes, reference)
    )
    assert plain and ours == plain


def test_the_reference_draws_the_same_in_groups(monkeypatch):
    whole = Rasteriser("reference").rasterise(*ball_scene(), 32).triangle_ids
    monkeypatch.setattr(reference, "_CANDIDATES_AT_ONCE", 50)
    assert_close(Rasteriser("reference").rasterise(*ball_scene(), 32).triangle_ids, whole)


def test_every_gradient_of_the_reference_matches_finite_differences():
    clip, topology = ball_scene(40, batch=1)
    torch.manual_seed(0)
    leaves = clip.double().requires_grad_(), torch.rand(1, clip.shape[1], 2, dtype=torch.float64, requires_grad=True)
    probes = torch.randn(12 * 12 * 2, 3, dtype=torch.float64)
    rasteriser, background = Rasteriser("reference"), torch.rand(2, dtype=torch.float64, requires_grad=True)

    def project(clip, colours, background):
        """A few random sums of the picture keep the check short."""
        fragments = rasteriser.rasterise(clip, topology, 12)
        image = rasteriser.interpolate(colours, fragments) + (1 - fragments.mask) * background
        return rasteriser.antialias(image, fragments).flatten() @ probes

    assert torch.autograd.gradcheck(project, (*leaves, background))


def test_an_edge_covers_its_share_of_a_pixel(rasteriser):
    clip, topology = rectangles((1.25 / 6, -1, 4.25 / 6, 2, 0))
    fragments = rasteriser.rasterise(clip, topology, 6)
    expected = torch.tensor([0, 0.75, 1, 1, 0.25, 0]).expand(6, 6)
    assert_close(rasteriser.antialias(fragments.mask, fragments)[0, ..., 0], expected)


def test_a_hidden_edge_changes_nothing(rasteriser):
    clip, topology = rectangles((-1, -1, 2, 2, 0), (0.21, 0.21, 0.8, 0.8, 0.5))
    fragments, image = rasteriser.rasterise(clip, topology, 16), torch.rand(1, 16, 16, 1)
    assert_close(rasteriser.antialias(image, fragments), image)


def test_a_neighbour_wound_the_other_way_is_no_silhouette(rasteriser):
    clip, _ = rectangles((-1.1, -1, 2, 2, 0))
    fragments = rasteriser.rasterise(clip, Topology(torch.tensor([[0, 1, 2], [0, 3, 2]])), 8)
    image = torch.rand(1, 8, 8, 1)
    assert_close(rasteriser.antialias(image, fragments), image)


@pytest.mark.parametrize("triangles", [300, 20_000])
@pytest.mark.parametrize("backdrop", [False, True], ids=["outline", "inner edge"])
def test_silhouette_gradients_match_finite_differences_of_a_finer_picture(triangles, backdrop):
    """A white ball has no other gradient. With 20,000 triangles, dozens share each pixel of its rim."""
    rasteriser = Rasteriser("numba")
    ball, topology = bumpy_ball(triangles)
    wall = torch.tensor([[-9.0, -9, -2], [9, -9, -2], [0, 9, -2]])
    if backdrop:
        topology = Topology(torch.cat([topology.triangles, len(ball) + torch.arange(3)[None]]))
    colours = torch.cat([torch.ones(len(ball)), torch.zeros(3)])[None, :, None]

    def area(stretch, size, smooth):
        points = torch.cat([turned(ball, 4) * stretch, wall.expand(4, 3, 3)], 1)
        fragments = rasteriser.rasterise(CAMERA.to_clip(points), topology, size)
        image = rasteriser.interpolate(colours, fragments)
        return (rasteriser.antialias(image, fragments) if smooth else image).mean()

    stretch = torch.ones(3, requires_grad=True)
    (gradient,) = torch.autograd.grad(area(stretch, 64, True), stretch)
    expected = [(area(1 + step, 384, False) - area(1 - step, 384, False)) / 0.04 for step in 0.02 * torch.eye(3)[:2]]
    assert_close(gradient[:2], torch.stack(expected), rtol=0.05, atol=0)


@pytest.mark.parametrize(
    "corners",
    [
        [[0, 0, 0, 1]] * 3,
        [[-1, -1, 0, 1], [0, 0, 0, 1], [1, 1, 0, 1]],
        [[-1, 0, 0, 1], [1, 0, 0, 1], [0, 1e-7, 0, 1]],
        [[0, 0, 0, 0]] * 3,
        [[-1, -1, -3, -1], [1, -1, -3, -1], [0, 1, -3, -1]],
        [[-0.5, -0.5, 0, 1], [0.5, -0.5, 0, 1], [0, 1, -1, 0]],
        [[5, 5, 0, 1], [6, 5, 0, 1], [5, 6, 0, 1]],
        [[-1e30, -1e30, 0, 1], [1e30, -1e30, 0, 1], [0, 1e30, 0, 1]],
        [[-0.5, -0.5, 0, 1], [0.5, -0.5, 0, 1], [0, torch.nan, 0, 1]],
        [[-0.5, -0.5, 0, 1], [0.5, -0.5, 0, 1], [0, torch.inf, 0, 1]],
    ],
    ids=["point", "line", "sliver", "at the eye", "behind", "w is zero", "off screen", "huge", "nan", "infinite"],
)
def test_awkward_triangles_give_finite_values_and_gradients(rasteriser, corners):
    for tensor in draw_with_gradients(rasteriser, torch.tensor([corners]).float(), loose_triangles(1), 9):
        assert tensor.isfinite().all()


def test_autocast_changes_nothing(rasteriser):
    vertices, topology = bumpy_ball(200)
    colours = torch.rand(1, len(vertices), 3).bfloat16()
    with torch.autocast("cpu"):
        image = draw(rasteriser, CAMERA.to_clip(vertices[None]), topology, colours, 16)
    assert_close(image, draw(rasteriser, CAMERA.to_clip(vertices[None]), topology, colours.float(), 16), rtol=0, atol=0)


@pytest.fixture
def restored_threads():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("batch", [1, 5])
def test_the_number_of_threads_changes_nothing(restored_threads, batch):
    results = []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        results.append(draw_with_gradients(Rasteriser(), *ball_scene(batch=batch), 31))
    assert_close(*results, rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_draws_after_its_parent_has_used_threads(restored_threads):
    torch.set_num_threads(2)
    clip, topology = rectangles((0, 0, 0.5, 1, 0))

    def check():
        assert Rasteriser().rasterise(clip.expand(8, -1, -1), topology, 8).mask.mean() == 0.5

    check()
    worker = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    worker.start()
    worker.join(20)
    assert worker.exitcode == 0


def test_the_choice_is_logged_once_and_a_used_rasteriser_can_be_pickled(caplog):
    rasteriser = Rasteriser()
    with caplog.at_level(logging.INFO):
        for _ in range(2):
            rasteriser.rasterise(*rectangles((0, 0, 1, 1, 0)), 4)
            rasteriser = pickle.loads(pickle.dumps(rasteriser))
    assert caplog.messages == ["Rasterising on cpu with the numba back end."]


def test_importing_the_package_loads_no_compiler():
    script = "import sys, playerface_render; sys.exit(bool({'numba', 'torch._dynamo'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_topology_adds_nothing_to_a_checkpoint():
    assert not loose_triangles(2).state_dict()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda r, f: Rasteriser("opengl"), "choose from"),
        (lambda r, f: Topology(torch.tensor([[0, 1, -1]])), "not negative"),
        (lambda r, f: r.rasterise(f.clip[..., :3], f.topology, 4), r"\[B, V, 4\]"),
        (lambda r, f: r.rasterise(f.clip[:, :3], f.topology, 4), "use 4 vertices"),
        (lambda r, f: r.rasterise(f.clip, f.topology, 0), "nothing to draw"),
        (lambda r, f: r.rasterise(f.clip.to("meta"), f.topology, 4), "one device"),
        (lambda r, f: r.interpolate(torch.zeros(2, 4, 1), f), r"\[1, N, C\]"),
        (lambda r, f: r.interpolate(torch.zeros(1, 3, 1), f), "use 4 vertices"),
        (lambda r, f: r.interpolate(torch.zeros(1, 3, 1), f, f.topology.triangles), r"lie in 0\.\.2"),
        (lambda r, f: r.antialias(torch.zeros(1, 5, 4, 1), f), r"\[1, 4, 4, C\]"),
    ],
)
def test_a_mistake_is_named_before_any_kernel_runs(mistake, message):
    fragments = Rasteriser().rasterise(*rectangles((0, 0, 1, 1, 0)), 4)
    with pytest.raises(RenderError, match=message):
        mistake(Rasteriser(), fragments)
