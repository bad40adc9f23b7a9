import pytest
import torch
from torch.testing import assert_close

from playerface_render import RenderError, skin
from playerface_render.skinning.operator import skin_fused, skin_fused_backward

from .devices import needs_gpu


def rig(batch=2, vertices=150, shapes=3, bones=5, device="cpu"):
    """Some weights are zero and some vertices name a bone twice, as in a real rig."""
    torch.manual_seed(0)
    tensors = {
        "rest": torch.randn(vertices, 3),
        "blendshapes": torch.randn(shapes, vertices, 3),
        "coefficients": torch.rand(batch, shapes),
        "bone_indices": torch.randint(bones, (vertices, 4), dtype=torch.int32),
        "bone_weights": (torch.rand(vertices, 4) - 0.3).relu(),
        "transforms": torch.randn(batch, bones, 3, 4),
    }
    return {
        name: tensor.to(device).requires_grad_(name in ("coefficients", "transforms"))
        for name, tensor in tensors.items()
    }


def assert_matches_reference(inputs, posed, tolerance=1e-4):
    expected = skin(**inputs, backend="reference")
    assert_close(posed, expected, rtol=tolerance, atol=tolerance)
    leaves, incoming = [inputs["coefficients"], inputs["transforms"]], torch.randn_like(posed.mT.contiguous()).mT
    gradients = (torch.autograd.grad(output, leaves, incoming) for output in (posed, expected))
    assert_close(*gradients, rtol=tolerance, atol=tolerance)


def test_the_reference_is_the_textbook_formula():
    inputs = rig()
    rest, blendshapes, coefficients, indices, weights, transforms = inputs.values()
    shaped = torch.nn.functional.pad(rest + torch.einsum("bk,kvc->bvc", coefficients, blendshapes), (0, 1), value=1)
    assert_matches_reference(inputs, torch.einsum("vi,bvirc,bvc->bvr", weights, transforms[:, indices], shaped))


@pytest.mark.parametrize(
    "sizes", [{}, {"vertices": 1, "batch": 1}, {"vertices": 128, "bones": 20}, {"shapes": 0}, {"batch": 0}]
)
def test_the_kernels_match_the_reference(emulated_gpu, sizes):
    inputs = rig(**sizes)
    assert_matches_reference(inputs, skin(**inputs, backend="cuda"))


def test_the_kernels_take_strided_tensors_and_long_indices(emulated_gpu):
    inputs = {
        name: tensor.detach().mT.contiguous().mT.requires_grad_(tensor.requires_grad) for name, tensor in rig().items()
    }
    inputs["bone_indices"] = inputs["bone_indices"].long()
    assert_matches_reference(inputs, skin(**inputs, backend="cuda"))


def test_the_kernels_ignore_a_bone_that_does_not_exist(emulated_gpu):
    inputs = rig(vertices=20)
    bad_indices, weights = inputs["bone_indices"].clone(), inputs["bone_weights"].clone()
    bad_indices[:, 0], bad_indices[:, 1], inputs["bone_weights"][:, :2] = -7, 5, 0
    assert_matches_reference(inputs, skin_fused(**inputs | {"bone_indices": bad_indices, "bone_weights": weights}))


def test_the_operators_are_registered_correctly(emulated_gpu):
    inputs = tuple(rig(vertices=9).values())
    torch.library.opcheck(skin_fused, inputs)
    torch.library.opcheck(skin_fused_backward, ([tensor.detach() for tensor in inputs], torch.randn(2, 9, 3)))


@pytest.mark.parametrize("backend", ["reference", "cuda"])
def test_skinning_stays_in_full_precision_under_autocast(emulated_gpu, backend):
    inputs = rig(vertices=9)
    inputs["coefficients"] = inputs["coefficients"].bfloat16()
    with torch.autocast("cpu"):
        posed = skin(**inputs, backend=backend)
    assert_close(posed, skin(**inputs))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"backend": "metal"}, "choose from auto, cuda, reference"),
        ({"backend": "cuda"}, "cannot run on cpu"),
        ({"backend": "cuda", "rest": torch.zeros(150, 3, requires_grad=True)}, "no gradients for rest"),
        ({"backend": "cuda", "transforms": torch.zeros(2, 5, 3, 4).double()}, "float32 only"),
        ({"coefficients": torch.zeros(2, 4)}, r"coefficients must have the shape \[2, 3\]"),
        ({"bone_indices": torch.full((150, 4), 5)}, r"must lie in 0\.\.4"),
        ({"rest": torch.zeros(150, 3, device="meta")}, "one device"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(RenderError, match=message):
        skin(**rig() | change)


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("batch", [1, 64])
def test_the_extension_matches_the_reference_on_a_gpu(batch):
    inputs = rig(batch, vertices=10_001, shapes=22, bones=50, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        assert_matches_reference(inputs, skin(**inputs, backend="cuda"), tolerance=2e-3)
