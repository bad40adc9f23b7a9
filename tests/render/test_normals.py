import pytest
import torch
from torch.testing import assert_close

from playerface_render import vertex_normals

from .meshes import bumpy_ball, loose_triangles, turned


def test_a_small_sphere_has_unit_normals_that_point_outwards():
    sphere, topology = bumpy_ball(2000, bumps=0)
    assert_close(vertex_normals(0.01 * sphere[None], topology)[0], sphere, atol=0.03, rtol=0)


def test_the_kernel_matches_plain_pytorch_on_values_and_gradients():
    torch.manual_seed(0)
    ball, topology = bumpy_ball(200)
    vertices, incoming = turned(ball, 3).requires_grad_(), torch.randn(3, len(ball), 3)
    # Doubles take the path that a GPU takes.
    normals = vertex_normals(vertices, topology), vertex_normals(vertices.double(), topology).float()
    assert_close(*normals)
    assert_close(*(torch.autograd.grad(each, vertices, incoming) for each in normals), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_collapsed_and_unused_vertices_have_no_normal_and_no_gradient(dtype):
    vertices = torch.arange(4, dtype=dtype)[None, :, None].repeat(1, 1, 3).requires_grad_()
    normals = vertex_normals(vertices, loose_triangles(1))
    assert not normals.any()
    assert not torch.autograd.grad(normals.sum(), vertices)[0].any()
