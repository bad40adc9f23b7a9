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
LIP_SLIT_U = 0.9095  # the upper lip lies at lower u


def bust(human: MakeHuman, shapes: Floats) -> Patch:
    """Its UVs are still MakeHuman's, except that the torso's two halves share theirs."""
    quads, uv_quads = human.groups["body"]
    kept = shapes[0, quads, 1].max(1) > _CUT_HEIGHT
    quads, uv_quads = quads[kept], uv_quads[kept]
    uv = human.uv[uv_quads]
    regions = _regions(uv_quads, uv)
    uv[regions == Region.TORSO, :, 0] = np.abs(uv[regions == Region.TORSO, :, 0] - _TORSO_MIDLINE_U)
    skin = from_quads(shapes, quads, uv, regions)

    skin = _with_soft_cheeks(_touched_up(skin))

    # Finer where the outline would show corners; never where nobody looks.
    x, y, z = skin.rest.T
    longest = np.where(y > -135, np.where((z < -110) | (y < -115), 14.0, 8.0), np.where(y > -215, 16.0, np.inf))
    longest[(np.abs(x) > 74) & (y > -50) & (y < 15) & (z > -100)] = 4.5  # the rims of the ears
    hidden = np.isin(skin.regions, (Region.MOUTH_LINING, Region.SOCKETS))
    longest[skin.triangles[hidden]] = np.inf
    return _closed_below(split_edges(skin, longest))


def _touched_up(skin: Patch) -> Patch:
    """MakeHuman's ear lobes are square from the front, and its lips leave a chink beside each corner."""
    x, y, z = skin.rest.T
    lobes = smoothstep(67, 80, np.abs(x)) * smoothstep(-22, -42, y) * (y > -60)
    on_head = skin.regions == Region.HEAD
    towards_slit = np.zeros(len(y))
    towards_slit[skin.triangles[on_head]] = np.clip((skin.uv[on_head, :, 0] - LIP_SLIT_U) / 0.0008, -1, 1)
    chinks = np.exp(-np.square((np.abs(x) - 19) / 7) - np.square((y + 65.5) / 3)) * (z > 0)
    shapes = skin.shapes.copy()
    shapes[0, :, 1] += 4 * lobes + 0.5 * chinks * towards_slit
    return replace(skin, shapes=shapes)


def _with_soft_cheeks(skin: Patch) -> Patch:
    """A smile's offsets fold the cheek along the mesh's edges. Blurring them there leaves a rounded crease."""
    x, y, z = skin.rest.T
    cheeks = (
        smoothstep(26, 33, np.abs(x)) * smoothstep(-14, -26, y) * smoothstep(-110, -95, y) * smoothstep(-50, -30, z)
    )
    offsets = skin.shapes[1:].transpose(1, 0, 2)
    for _ in range(2):
        offsets = offsets + cheeks[:, None, None] * (skin.blurred(offsets) - offsets)
    return replace(skin, shapes=np.concatenate([skin.shapes[:1], offsets.transpose(1, 0, 2)]))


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
