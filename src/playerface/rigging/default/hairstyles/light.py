"""The shadows and sheen that are baked into a style."""

import numpy as np
from scipy.spatial import KDTree

from playerface.rig.hair import grid_triangles
from playerface.rig.surface import DETAIL, GLOSS
from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.default.hairstyles.style import Style
from playerface.rigging.default.occlusion import openness
from playerface.rigging.default.patch import Patch
from playerface.rigging.head import Floats, smoothstep

_DEEPEST_SHADOW = np.array([0.46, 0.38, 0.36])


def baked_light(body: Body, style: Style, bald_openness: Floats) -> tuple[Floats, Floats]:
    """The shadow on each vertex of the skin, 0..1, and the tone of each vertex of the locks."""
    count = len(style.skin)
    if not style.locks:
        return np.zeros(count), np.zeros(0)
    points = np.concatenate([style.skin, style.points])
    triangles = np.r_[body.skin.triangles, count + grid_triangles(style.grids).numpy()]
    whole = Patch(points[None], triangles, np.zeros((len(triangles), 3, 2)), np.zeros(len(triangles), int))
    light = openness(whole, points)
    shadow = body.skin.blurred(np.clip(1 - light[:count] / np.maximum(bald_openness, 0.05), 0, 1))

    # A lock that dips under another is dark there, and would show as a patch where it comes out.
    light = light[count:]
    light = np.maximum(light, 0.85 * light[KDTree(points[count:]).query(points[count:], 14)[1]].mean(1))
    # Hair shines in a band across its strands, where they tilt towards the sky.
    tilt = whole.blurred(whole.normals())[count:, 1]
    sheen = np.exp(-np.square((tilt - 0.45) / 0.2)) * smoothstep(0.3, 0.8, light)
    own = np.concatenate([locks.tone.ravel() for locks in style.locks])
    return shadow, own * (0.4 + 0.52 * light**0.8) * (1 + 0.36 * sheen)


def shadow_factors() -> np.ndarray:
    """[256, 9]: what each depth of shadow multiplies a texel by, in 255ths."""
    depth = np.linspace(0, 1, 256)[:, None]
    factors = np.ones((256, DETAIL.stop))
    factors[:, GLOSS], factors[:, DETAIL] = np.square(1 - depth), 1 + depth * (_DEEPEST_SHADOW - 1)
    return np.rint(255 * factors).astype(np.uint8)
