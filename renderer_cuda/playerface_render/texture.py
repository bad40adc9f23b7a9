"""Reading a texture at each pixel's UV coordinates."""

import torch.nn.functional as F
from torch import Tensor

from playerface_render.tensors import full_precision, require_one_device, require_shape


def sample_texture(texture: Tensor, uv: Tensor, texels_per_pixel: float | None = 2.0) -> Tensor:
    """Bilinear samples [B, H, W, C] of `texture` [B or 1, C, h, w] at `uv` [B, H, W, 2].

    As in glTF, (0, 0) is the texture's top left corner; coordinates outside 0..1 take the border's value.
    So that it does not sparkle, the texture is first averaged down until its longer side has at most
    `texels_per_pixel` texels for each pixel of the picture's longer side. None samples it as it is.
    """
    require_shape("uv", uv, "B", "H", "W", 2)
    require_shape("texture", texture, (len(uv), 1), "C", "h", "w")
    require_one_device(texture=texture, uv=uv)
    batch, height, width, _ = uv.shape
    grid = full_precision(uv) * 2 - 1
    texture = texture.to(grid.dtype)
    if texels_per_pixel is not None:
        texture = prefilter_texture(texture, max(1, round(texels_per_pixel * max(height, width))))
    samples = F.grid_sample(texture.expand(batch, -1, -1, -1), grid, padding_mode="border", align_corners=False)
    return samples.permute(0, 2, 3, 1)


def prefilter_texture(texture: Tensor, longest_side: int) -> Tensor:
    """`texture` [..., C, h, w] averaged down to at most `longest_side` texels. Do it once for a constant texture."""
    height, width = texture.shape[-2:]
    scale = longest_side / max(height, width)
    if scale >= 1:
        return texture
    return F.adaptive_avg_pool2d(texture, (max(1, round(height * scale)), max(1, round(width * scale))))
