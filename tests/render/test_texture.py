import torch
from torch.testing import assert_close

from playerface_render import sample_texture


def pixel_centres(height, width):
    v, u = torch.meshgrid((torch.arange(height) + 0.5) / height, (torch.arange(width) + 0.5) / width, indexing="ij")
    return torch.stack([u, v], -1)[None]


def test_v_runs_down_and_each_item_reads_its_own_texture():
    texture = torch.arange(48.0).view(2, 2, 3, 4)
    assert_close(sample_texture(texture, pixel_centres(3, 4).expand(2, -1, -1, -1)), texture.permute(0, 2, 3, 1))


def test_a_fine_texture_does_not_sparkle_in_a_small_picture():
    torch.manual_seed(0)
    noise, uv = torch.rand(1, 1, 1024, 1024), pixel_centres(128, 128)

    uv = uv + 0.5 / 1024
    # Each pixel must average at least the 4 by 4 texels that bring the noise down to a quarter.
    assert sample_texture(noise, uv).std() < 0.25 * noise.std()
    assert sample_texture(noise, uv, texels_per_pixel=None).std() > 0.9 * noise.std()


def test_gradients_reach_a_shared_texture_through_the_prefilter():
    torch.manual_seed(0)
    texture, uv = (torch.rand(shape, dtype=torch.float64, requires_grad=True) for shape in ((1, 1, 9, 7), (2, 2, 2, 2)))
    assert torch.autograd.gradcheck(sample_texture, (texture, uv))
