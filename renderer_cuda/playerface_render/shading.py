"""Lambert and Blinn-Phong shading under distant lights."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from playerface_render.tensors import full_precision, require_shape


@dataclass(frozen=True)
class Lighting:
    """Ambient light and L directional lights. Each tensor is shared, or has a leading batch dimension.

    `ambient` is [3] or [B, 3]. `directions` point towards the lights, in the world, and need not be unit;
    they and `colours` are [L, 3] or [B, L, 3]. `specular` and `shininess` are the highlight's strength and exponent.
    """

    ambient: Tensor
    directions: Tensor
    colours: Tensor
    specular: float = 0.0
    shininess: float = 24.0


def shade(albedo: Tensor, normals: Tensor, lighting: Lighting, gloss: Tensor | None = None) -> Tensor:
    """Lit colours [B, ..., 3], not clamped, from `albedo` and `normals` [B, ..., 3] at pixels or at vertices.

    Normals need not be unit; a zero normal gets ambient light alone. `gloss` [B, ..., 1] scales the highlight,
    which is seen from far along +z.
    """
    batch = len(normals)
    flat = full_precision(normals).reshape(batch, -1, 3)
    ambient = lighting.ambient.to(flat).reshape(-1, 1, 3)
    directions, colours = (
        lights.to(flat) if lights.ndim == 3 else lights.to(flat)[None]
        for lights in (lighting.directions, lighting.colours)
    )
    require_shape("Lighting.directions", directions, (batch, 1), "L", 3)
    require_shape("Lighting.colours", colours, (batch, 1), directions.shape[1], 3)
    with torch.autocast(flat.device.type, enabled=False):
        directions = F.normalize(directions, dim=-1)
        squared_length = flat.square().sum(-1, keepdim=True)
        unit = flat * torch.where(squared_length > 1e-12, squared_length, torch.inf).rsqrt()
        facing = (unit @ directions.mT).relu()
        lit = albedo * (ambient + facing @ colours).view(normals.shape)
        if lighting.specular == 0:
            return lit
        halfway = F.normalize(directions + directions.new_tensor([0, 0, 1]), dim=-1)
        highlight = ((unit @ halfway.mT).clamp_min(0.1).pow(lighting.shininess) * facing) @ (
            colours * lighting.specular
        )
        highlight = highlight.view(normals.shape)
        return lit + (highlight if gloss is None else highlight * gloss)
