"""Portrait lights. They act on sRGB values, which keeps a render linear in the character's colours."""

import torch

from playerface_render import Lighting

_SPECULAR = 0.55
_SHININESS = 22.0

# A key above the camera and a fill on each side. The shadows are warm, as light that has passed through skin is.
DEFAULT_LIGHTING = Lighting(
    ambient=torch.tensor([0.45, 0.40, 0.38]),
    directions=torch.tensor([[-0.3, 0.45, 0.85], [0.75, 0.05, 0.65], [-0.8, -0.15, 0.45]]),
    colours=torch.tensor([[0.45, 0.48, 0.49], [0.19, 0.21, 0.225], [0.06, 0.07, 0.075]]),
    specular=_SPECULAR,
    shininess=_SHININESS,
)


def random_lighting(count: int, generator: torch.Generator) -> Lighting:
    """`count` variations on the default light: flat to harsh, dim to bright, warm to cool, from any front side."""

    def normal(*shape: int) -> torch.Tensor:
        return torch.randn(count, *shape, generator=generator, device=generator.device).clamp(-2, 2).cpu()

    directions = DEFAULT_LIGHTING.directions + normal(3, 3) * torch.tensor([0.5, 0.25, 0.15])
    tint = (0.1 * normal(1) + normal(1) * torch.tensor([0.04, 0.0, -0.05])).exp()
    harshness = 0.2 * normal(1)
    ambient = DEFAULT_LIGHTING.ambient * tint * (1 - harshness)
    colours = DEFAULT_LIGHTING.colours * (tint * (1 + harshness))[:, None] * (1 + 0.2 * normal(3, 1))
    return Lighting(ambient, directions, colours, _SPECULAR, _SHININESS)
