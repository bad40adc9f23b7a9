"""The skin of the head and shoulders, cut from the body."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.default.patch import Patch, Region, from_quads, join, split_edges
from playerface.rigging.head import Floats, Ints, smoothstep

_CUT_HEIGHT = -262.0
_TORSO_MIDLINE_U = 0.3805


def bust(human: MakeHuman, shapes: Floats) -> Patch:
    """Its UVs are still MakeHuman's, except that the torso's two halves share theirs."""
    quads, uv_quads = human.groups["body"]
    kept = shapes[0, quads, 1].max(1) > _CUT_HEIGHT
    quads, uv_quads = quads[kept], uv_quads[kept]
    uv = human.uv[uv_quads]
    regions = _regions(uv_quads, uv)
    uv[regions == Region.TORSO, :, 0] = np.abs(uv[regions == Region.TORSO, :, 0] - _TORSO_MIDLINE_U)
    skin = from_quads(shapes, quads, uv, regions)

    # MakeHuman's ear lobes are square from the front.
    x, y, z = skin.rest.T
    y += 7 * smoothstep(67, 80, np.abs(x)) * smoothstep(-22, -42, y) * (y > -60)

    # Finer where the outline would show corners; never where nobody looks.
    longest = np.where(y > -135, np.where((z < -110) | (y < -115), 14.0, 8.0), np.where(y > -215, 16.0, np.inf))
    longest[(np.abs(x) > 74) & (y > -50) & (y < 15) & (z > -100)] = 4.5  # the rims of the ears
    hidden = np.isin(skin.regions, (Region.MOUTH_LINING, Region.SOCKETS))
    longest[skin.triangles[hidden]] = np.inf
    return _closed_below(split_edges(skin, longest))


def _regions(uv_quads: Ints, uv: Floats) -> Ints:
    """MakeHuman lays the regions out as separate islands."""
    count = uv_quads.max() + 1
    links = coo_array((np.ones(uv_quads.size), (uv_quads.ravel(), np.roll(uv_quads, 1, 1).ravel())), (count, count))
    islands = connected_components(links, directed=False)[1][uv_quads[:, 0]]
    regions = np.full(len(uv), Region.TORSO.value)
    for region, inside in (
        (Region.HEAD, (0.85, 0.48)),
        (Region.MOUTH_LINING, (0.84, 0.07)),
        (Region.SOCKETS, (0.045, 0.59)),
        (Region.SOCKETS, (0.12, 0.59)),
    ):
        regions[islands == islands[np.linalg.norm(uv.mean(1) - inside, axis=1).argmin()]] = region
    return regions


def _closed_below(skin: Patch) -> Patch:
    """Levels the ragged edge and fills it with a fan, whose own vertices keep it from bending the normals."""
    edges = np.stack([skin.triangles, np.roll(skin.triangles, -1, 1)], -1).reshape(-1, 2)
    _, edge_of, uses = np.unique(np.sort(edges), axis=0, return_inverse=True, return_counts=True)
    is_rim = uses[edge_of] == 1
    rim = edges[is_rim]
    shapes = skin.shapes.copy()
    shapes[0, :, 1] = np.maximum(shapes[0, :, 1], _CUT_HEIGHT)
    shapes[0, rim, 1] = _CUT_HEIGHT - 1
    ring, rim = np.unique(rim, return_inverse=True)
    fan = Patch(
        np.concatenate([shapes[:, ring], shapes[:, ring].mean(1, keepdims=True)], 1),
        np.c_[rim[:, ::-1], np.full(len(rim), len(ring))],
        np.broadcast_to(skin.uv.reshape(-1, 2)[is_rim][0], (len(rim), 3, 2)),
        np.full(len(rim), Region.TORSO),
    )
    return join([replace(skin, shapes=shapes), fan])
