"""The adapter against a stand-in with nvdiffrast's documented conventions, and on a GPU against the real thing."""

import importlib.util
import logging
import sys

import pytest
import torch
from torch.testing import assert_close

from playerface_render import Fragments, Rasteriser, RenderError, Topology
from playerface_render.raster.backends import choose_backend
from playerface_render.raster.nvdiffrast import NvdiffrastBackend
from playerface_render.raster.reference import TorchBackend

from .devices import needs_gpu, on_a_gpu
from .meshes import CAMERA, bumpy_ball, turned

needs_nvdiffrast = pytest.mark.skipif(importlib.util.find_spec("nvdiffrast") is None, reason="needs nvdiffrast")


class StandIn:
    """Row 0 is the bottom; a pixel holds (u, v, z / w, id + 1), where u weights corner 0 and v corner 1."""

    hashes_built = 0

    def RasterizeCudaContext(self, device=None):
        return "context"

    def rasterize(self, glctx, pos, tri, resolution, ranges=None, grad_db=True):
        assert glctx == "context"
        self.check(tri, pos)
        y, x = torch.meshgrid(*((2 * torch.arange(side) + 1) / side - 1 for side in resolution), indexing="ij")
        pixels = torch.stack([x, y, torch.ones_like(x)], -1).double()
        corners = pos[:, tri].double()
        shares = torch.einsum("hwc,btck->bhwtk", pixels, corners[..., [0, 1, 3]].inverse())
        depths = torch.einsum("bhwtk,btk->bhwt", shares, corners[..., 2])
        depth, ids = torch.where((shares >= 0).all(-1), depths, torch.inf).detach().min(-1, keepdim=True)
        nearest = shares.take_along_dim(ids[..., None], 3)[..., 0, :]
        raster = torch.cat([nearest[..., :2] / nearest.sum(-1, keepdim=True), depth, ids + 1], -1)
        return torch.where(depth.isfinite(), raster, 0).float(), None

    def interpolate(self, attr, rast, tri, rast_db=None, diff_attrs=None):
        self.check(tri, attr, rast)
        u, v, _, ids = rast.split(1, -1)
        corners = attr[torch.arange(len(rast))[:, None, None, None] % len(attr), tri[ids[..., 0].long() - 1]]
        return (u * corners[..., 0, :] + v * corners[..., 1, :] + (1 - u - v) * corners[..., 2, :]) * (ids > 0), None

    def antialias_construct_topology_hash(self, tri):
        self.hashes_built += 1
        return Topology(tri.clone())

    def antialias(self, color, rast, pos, tri, topology_hash=None, pos_gradient_boost=1.0):
        self.check(tri, color, rast, pos)
        upright = Fragments(rast[..., 3].flip(1).int() - 1, None, pos, topology_hash)
        return TorchBackend().antialias(color.flip(1), upright).flip(1)

    def check(self, tri, *tensors):
        assert tri.dtype == torch.int32 and tri.is_contiguous()
        assert all(tensor.dtype == torch.float32 and tensor.is_contiguous() for tensor in tensors)


def results(backend, device="cpu", triangles=60, size=(18, 24)):
    """Every output and gradient of one back end, on the CPU. The attributes are strided and have their own indices."""
    vertices, topology = bumpy_ball(triangles)
    clip = CAMERA.to_clip(turned(vertices, 2) + torch.tensor([0.1, 0.3, 0])).to(device).requires_grad_()
    colours = (0.5 + 0.3 * vertices).flip(0).T.contiguous().T[None].to(device).requires_grad_()
    topology = topology.to(device)
    fragments = backend.rasterise(clip, topology, *size)
    sharp = backend.interpolate(colours, fragments, len(vertices) - 1 - topology.triangles)
    smooth = backend.antialias(sharp.mT.contiguous().mT, fragments)
    ramp = torch.linspace(0, 1, size[0], device=device)[:, None, None]
    gradients = torch.autograd.grad((smooth * ramp).sum() + fragments.barycentrics[..., 2].mean(), [clip, colours])
    return [tensor.cpu() for tensor in (fragments.triangle_ids, fragments.barycentrics, sharp, smooth, *gradients)]


@pytest.fixture
def without_nvdiffrast(monkeypatch):
    monkeypatch.setitem(sys.modules, "nvdiffrast.torch", None)


@pytest.mark.parametrize("with_extension", [True, False])
def test_the_adapter_turns_its_conventions_into_ours(request, caplog, with_extension):
    if with_extension:
        request.getfixturevalue("emulated_gpu")
    assert_close(results(NvdiffrastBackend(StandIn(), "cpu")), results(TorchBackend()), atol=1e-3, rtol=1e-3)
    assert ("Without the CUDA extension" in caplog.text) != with_extension


def test_the_topology_hash_is_built_once_for_each_mesh():
    library = StandIn()
    backend = NvdiffrastBackend(library, "cpu")
    for vertices, topology in [bumpy_ball(20), bumpy_ball(30)] * 2:
        fragments = backend.rasterise(CAMERA.to_clip(vertices[None]), topology, 8, 8)
        backend.antialias(fragments.mask, fragments)
    assert library.hashes_built == 2


def test_asking_for_it_when_it_is_missing_gives_the_remedy(without_nvdiffrast):
    with pytest.raises(RenderError, match="pip install --no-build-isolation"):
        Rasteriser("nvdiffrast")


@pytest.mark.parametrize(("name", "device"), [("nvdiffrast", "cpu"), ("numba", "cuda:0")])
def test_a_back_end_refuses_the_other_device(name, device):
    with pytest.raises(RenderError, match=f"cannot draw tensors on {device}"):
        choose_backend(name, torch.device(device))


@pytest.mark.parametrize("device", ["cpu", on_a_gpu])
def test_auto_warns_and_still_draws_when_a_gpu_lacks_it(without_nvdiffrast, caplog, device):
    with caplog.at_level(logging.WARNING):
        backend = choose_backend("auto", torch.device("cuda:0"))
    assert "visibility found on the CPU" in caplog.text
    assert_close(results(backend, device), results(TorchBackend()), atol=1e-3, rtol=1e-3)


@pytest.mark.gpu
@needs_gpu
@needs_nvdiffrast
def test_nvdiffrast_matches_the_cpu():
    """It snaps vertices to a sixteenth of a pixel, so a few pixels at edges may differ."""
    ids, barycentrics, sharp, smooth, *gradients = zip(
        *(
            results(choose_backend("auto", torch.device(device)), device, 200, (192, 256))
            for device in ("cuda:0", "cpu")
        ),
        strict=True,
    )
    same = ids[0] == ids[1]
    assert same.float().mean() > 0.99
    for theirs, ours in (barycentrics, sharp):
        assert_close(theirs[same], ours[same], atol=5e-3, rtol=0)
    assert (smooth[0] - smooth[1]).abs().mean() < 1e-3
    for theirs, ours in gradients:
        assert (theirs - ours).norm() < 0.2 * ours.norm()
