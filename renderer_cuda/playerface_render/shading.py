"""Lambert and Blinn-Phong shading under distant lights."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from playerface_render.errors import RenderError
from playerface_render.normals import unit_vectors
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

    def __post_init__(self) -> None:
        if not self.shininess > 0:
            raise RenderError(f"Lighting.shininess must be positive, not {self.shininess}.")


def shade(albedo: Tensor, normals: Tensor, lighting: Lighting, gloss: Tensor | None = None) -> Tensor:
    """Lit colours [B, ..., 3], not clamped, from `albedo` and `normals` [B, ..., 3] at pixels or at vertices.

    Normals need not be unit; a zero normal gets ambient light alone. `gloss` [B, ..., 1] scales the highlight,
    which is seen from far along +z.
    """
    if normals.ndim < 3 or normals.shape[-1] != 3:
        raise RenderError(f"normals must have the shape [B, ..., 3], not {list(normals.shape)}.")
    batch = len(normals)
    # Pixels innermost: sums and broadcasts over a last dimension of three do not vectorise.
    planes = full_precision(normals).flatten(1, -2).mT.contiguous()
    ambient = _per_item("ambient", lighting.ambient.to(planes), batch, 3)
    directions = _per_item("directions", lighting.directions.to(planes), batch, "L", 3)
    colours = _per_item("colours", lighting.colours.to(planes), batch, directions.shape[1], 3).mT
    with torch.autocast(planes.device.type, enabled=False):
        directions = F.normalize(directions, dim=-1)
        unit = unit_vectors(planes, dim=1)
        facing = torch.bmm(directions, unit).relu()
        lit = torch.baddbmm(ambient[..., None], colours, facing).mT.view(normals.shape) * albedo
        if lighting.specular == 0:
            return lit
        halfway = F.normalize(torch.cat([directions[..., :2], directions[..., 2:] + 1], -1), dim=-1)
        # Below this floor the power would be a denormal number, which is slow; exp and log beat a general pow.
        floor = math.exp(-min(30 / lighting.shininess, 30))
        lobe = (torch.bmm(halfway, unit).clamp_min(floor).log() * lighting.shininess).exp()
        highlight = torch.bmm(colours * lighting.specular, lobe * facing).mT.view(normals.shape)
        return lit + highlight if gloss is None else torch.addcmul(lit, highlight, gloss)


def _per_item(name: str, values: Tensor, batch: int, *shape: int | str) -> Tensor:
    values = values[None] if values.ndim == len(shape) else values
    require_shape(f"Lighting.{name}", values, (batch, 1), *shape)
    return values.expand(batch, *values.shape[1:])
