import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from playerface_render import Lighting, RenderError, shade


@pytest.mark.parametrize("lights_per_item", [(), (2,)], ids=["shared", "per item"])
@pytest.mark.parametrize("specular", [0.0, 0.4])
def test_shading_is_lambert_plus_blinn_phong_even_under_autocast(lights_per_item, specular):
    torch.manual_seed(0)
    albedo, normals, gloss = torch.rand(2, 9, 8, 3), torch.randn(2, 9, 8, 3), torch.rand(2, 9, 8, 1)
    ambient, directions, colours = (torch.randn(*lights_per_item, *shape) for shape in ((3,), (4, 3), (4, 3)))
    with torch.autocast("cpu"):
        lit = shade(albedo, normals, Lighting(ambient, directions, colours, specular, shininess=6), gloss)

    unit, towards = F.normalize(normals, dim=-1)[..., None, :], F.normalize(directions, dim=-1).view(-1, 1, 1, 4, 3)
    arriving = (unit * towards).sum(-1, keepdim=True).relu() * colours.view(-1, 1, 1, 4, 3)
    lobe = (unit * F.normalize(towards + torch.tensor([0, 0, 1]), dim=-1)).sum(-1, keepdim=True).relu() ** 6
    assert_close(
        lit, albedo * (ambient.view(-1, 1, 1, 3) + arriving.sum(-2)) + specular * gloss * (lobe * arriving).sum(-2)
    )


def test_the_background_gets_ambient_light_and_passes_no_gradient_to_its_normals():
    normals = torch.zeros(1, 4, 3, requires_grad=True)
    from_front_and_behind = torch.tensor([[0.0, 0, 1], [0, 0, -1]])
    lit = shade(
        torch.ones(1, 4, 3), normals, Lighting(torch.full((3,), 0.2), from_front_and_behind, torch.ones(2, 3), 1)
    )
    assert_close(lit, torch.full_like(lit, 0.2))
    assert not torch.autograd.grad(lit.sum(), normals)[0].any()


def test_lights_for_another_batch_are_refused():
    with pytest.raises(RenderError, match=r"Lighting\.ambient"):
        shade(torch.ones(2, 4, 3), torch.ones(2, 4, 3), Lighting(torch.ones(3, 3), torch.ones(1, 3), torch.ones(1, 3)))
