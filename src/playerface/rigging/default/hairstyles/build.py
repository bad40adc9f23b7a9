"""Makes every style, and packs them for the rig's file."""

import numpy as np
import torch
from torch import Tensor

from playerface.rig.hair import STEPS_PER_METRE, STEPS_PER_UV, Hairstyles
from playerface.rig.rig import Rig
from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.default.hairstyles.bun import bun
from playerface.rigging.default.hairstyles.following import followed
from playerface.rigging.default.hairstyles.hanging import bob, long, waves
from playerface.rigging.default.hairstyles.light import baked_light, shadow_factors
from playerface.rigging.default.hairstyles.scalp import Growth, painted
from playerface.rigging.default.hairstyles.short import bald, buzz, crop, curls, receding
from playerface.rigging.default.hairstyles.strands import LEVELS_PER_TONE, strand_tones, strand_uv, tone_texels
from playerface.rigging.default.hairstyles.texture import Layout, Scalp, encoded
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.occlusion import openness
from playerface.rigging.head import Floats

_MAKERS = (bald, buzz, receding, crop, curls, bun, bob, long, waves)
HAIRSTYLE_NAMES = ["swept", *(make.__name__ for make in _MAKERS)]
_SEED = 7
_SHADOW_SIZE = 256
_STEPS_PER_MM = STEPS_PER_METRE / 1000


def build_hairstyles(human: MakeHuman, rig: Rig) -> Hairstyles:
    """`rig` is the default character, whose first vertices and triangles are those of the bust."""
    body = Body(human)
    bald_openness = openness(body.skin, body.points)
    scalp, small = Scalp(body, rig.surface, bald_openness), Layout(body, rig.surface, _SHADOW_SIZE)
    styles = [make(body, np.random.default_rng(_SEED)) for make in _MAKERS]

    pictures, uv = [], []
    for style in styles:
        shadow, tone = baked_light(body, style, bald_openness)
        cast = np.zeros(small.in_use.shape)
        cast[small.in_use] = 255 * small.spread(shadow, small.in_use)
        pictures += [*_scalp_pictures(body, scalp, style.growth), encoded(cast, 92)]
        uv.append(strand_uv(style.across, tone, len(rig.surface.label_texels)))

    own = 1000 * rig.mesh.rest[: len(body.points)].numpy()
    offsets = _whole(np.stack([style.skin - own for style in styles]) * _STEPS_PER_MM)
    moved = offsets.ne(0).any(2).any(0).nonzero()[:, 0]
    shaved, shaving = scalp.shaved()
    return Hairstyles(
        moved=moved.short(),
        offsets=offsets[:, moved],
        grids=torch.tensor([[index, *grid] for index, style in enumerate(styles) for grid in style.grids]),
        points=_whole(np.concatenate([style.points for style in styles]) * _STEPS_PER_MM),
        uv=_whole(np.concatenate(uv) * STEPS_PER_UV),
        follows=_whole(np.concatenate([followed(body, rig.mesh, style.points) for style in styles])),
        encoded_shaved=encoded(shaved, 90),
        encoded_shaving=encoded(shaving),
        encoded_pictures=torch.cat(pictures),
        picture_sizes=torch.tensor([len(picture) for picture in pictures]).view(len(styles), -1),
        encoded_strands=encoded(LEVELS_PER_TONE * strand_tones(np.random.default_rng(_SEED)), 95),
        tones=torch.from_numpy(tone_texels()),
        shadows=torch.from_numpy(shadow_factors()),
    )


def _scalp_pictures(body: Body, scalp: Scalp, growth: Growth | None) -> list[Tensor]:
    cover: Floats = np.zeros(len(scalp.points))
    tone = cover
    if growth is not None:
        cover, tone = painted(body, growth, scalp.points, np.random.default_rng(_SEED))
    return [
        encoded(scalp.picture(255 * cover * (1 - scalp.is_ear)), 40),
        encoded(scalp.picture(LEVELS_PER_TONE * tone, LEVELS_PER_TONE), 40),
    ]


def _whole(values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.rint(values).astype(np.int16))
