"""Makes each of a character's colours mean what its part looks like, lit, shadowed and mixed with its neighbours."""

import torch
from torch import Tensor

from playerface.rig.params import COLOUR_NAMES, IRIS
from playerface.rig.renderer import CharacterRenderer
from playerface.rig.rig import Rig
from playerface_data.parts import Part

_SIZE = 256
_GREY, _STEP = 0.35, 0.25  # dark enough that no highlight clips


def seen_colours(renderer: CharacterRenderer, colours: Tensor) -> Tensor:
    """[B, 5, 3]: each part's mean on the neutral face; NaN for a part that the rig does not have."""
    rig, drawer = renderer.rig, renderer.drawer
    rendering = renderer(rig.neutral(len(colours))._replace(colours=colours), _SIZE)
    parts, iris = (
        drawer.read(texture, rig.mesh.rest[None], renderer.views["aligned"].camera, _SIZE)[0]
        for texture in (drawer.labels, rig.surface.layers()[IRIS])
    )

    def among(*labels: Part) -> Tensor:
        return torch.isin(parts, torch.tensor(labels))

    lips, brows = among(Part.UPPER_LIP, Part.LOWER_LIP), among(Part.RIGHT_BROW, Part.LEFT_BROW)
    masks = (among(Part.SKIN, Part.NOSE), lips, brows, iris > 0.5, among(Part.HAIR))
    return torch.stack([rendering.image[..., mask & (rendering.alpha[0, 0] > 0.99)].mean(-1) for mask in masks], 1)


def colour_map(uncalibrated: Rig) -> Tensor:
    """A render is affine in its pigments, so six of them give the map, and its inverse is `Surface.colour_map`."""
    count = len(COLOUR_NAMES)
    pigments = _GREY + _STEP * torch.eye(count + 1, count)
    seen = seen_colours(CharacterRenderer(uncalibrated), pigments[..., None].expand(-1, -1, 3))
    seen = torch.where(seen.isnan(), pigments[..., None], seen).permute(2, 0, 1).double()
    # A colour that paints nothing leaves the equations singular; the pseudo-inverse then ignores it.
    inverse = torch.linalg.pinv(torch.cat([seen, torch.ones_like(seen[..., :1])], -1), rtol=1e-4)
    return (inverse @ pigments.double()).mT.float().contiguous()
