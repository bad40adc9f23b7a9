"""The styles that hang from a parting."""

from dataclasses import replace

import numpy as np

from playerface.rigging.default.hairstyles.body import Body
from playerface.rigging.default.hairstyles.curtain import Curtain
from playerface.rigging.default.hairstyles.locks import Locks
from playerface.rigging.default.hairstyles.scalp import ROUNDED_HAIRLINE, Growth, inside
from playerface.rigging.default.hairstyles.style import Style
from playerface.rigging.head import Floats, smoothstep

# Guide strands on the left side, from the face round to the back. The first is tucked in behind the second, which gives
# the hair a thickness. These run from the parting down to the eyes' height.
_CROWN = np.array(
    [
        [(0, 69, 10), (14, 66, 11), (35, 55, 4), (55, 33, -12), (65, 0, -38)],
        [(0, 73, 8), (15, 71, 11), (38, 58, 7), (59, 33, -7), (72, 0, -22)],
        [(0, 86, -5), (18, 85, -3), (46, 68, -8), (70, 37, -22), (84, 0, -34)],
        [(0, 102, -38), (20, 101, -38), (52, 80, -42), (78, 42, -50), (91, 0, -56)],
        [(0, 107, -70), (20, 106, -72), (52, 85, -76), (78, 42, -80), (91, 0, -84)],
        [(0, 104, -92), (17, 103, -102), (44, 82, -118), (66, 42, -128), (76, 0, -132)],
        [(0, 102, -102), (9, 98, -116), (24, 78, -144), (36, 42, -162), (41, 0, -166)],
        [(0, 101, -105), (0, 96, -120), (0, 76, -150), (0, 42, -170), (0, 0, -175)],
    ],
    float,
)
_LIFTS = np.array(
    [(-0.5, -0.5, -0.5, -0.5, 0), (0, 4, 5, 5, 5), (0, 7, 9, 10.5, 12)] + [(0, 7.5, 9.5, 12, 16)] * 5, float
)
# Long hair divides at the shoulder, so the fifth guide goes on both ways.
_OVER_CHEST = np.array(
    [
        [(64, -45, -54), (56, -100, -60), (56, -160, -45), (60, -215, -14)],
        [(73, -45, -28), (68, -100, -32), (64, -160, -26), (64, -228, 0)],
        [(86, -45, -36), (84, -100, -36), (82, -160, -28), (80, -238, 2)],
        [(95, -45, -58), (97, -100, -56), (99, -160, -44), (95, -228, -10)],
        [(95, -45, -88), (99, -100, -92), (106, -155, -80), (104, -210, -30)],
    ],
    float,
)
_DOWN_BACK = np.array(
    [
        [(94, -45, -80), (95, -100, -84), (100, -155, -126), (96, -222, -186)],
        [(79, -45, -134), (79, -100, -142), (78, -160, -170), (72, -235, -196)],
        [(42, -45, -166), (42, -100, -167), (40, -160, -181), (36, -245, -200)],
        [(0, -45, -174), (0, -100, -173), (0, -160, -184), (0, -248, -202)],
    ],
    float,
)
_TO_CHIN = np.array(
    [
        [(66, -35, -48), (62, -70, -50), (56, -100, -42)],
        [(76, -38, -24), (74, -78, -22), (60, -112, -14)],
        [(89, -38, -36), (88, -78, -35), (72, -113, -30)],
        [(97, -38, -58), (96, -76, -58), (80, -110, -56)],
        [(97, -38, -86), (96, -74, -88), (80, -106, -86)],
        [(80, -36, -134), (78, -70, -133), (64, -101, -125)],
        [(43, -35, -167), (42, -68, -164), (35, -97, -149)],
        [(0, -35, -176), (0, -67, -172), (0, -96, -156)],
    ],
    float,
)
_FRINGE = np.array(
    [
        [(10, 104, -70, 4), (34, 93, -34, 10), (54, 64, -14, 9), (62, 10, -14, 4)],
        [(5, 105, -70, 6), (19, 98, -22, 11.5), (31, 70, 8, 10), (36, 26, 17, 6)],
        [(0, 105, -70, 6), (0, 99, -18, 12), (0, 72, 15, 10), (0, 27, 27, 6)],
    ],
    float,
)
_SIDE_PARTING = 24.0


def long(body: Body, random: np.random.Generator) -> Style:
    locks = []
    for curtain in _long_curtains(body, parting=0.0, fullness=0.3):
        locks += [
            curtain.lining(19, 11, 0.9),
            curtain.locks(random, 30, 19, (9, 19), (1, 4.5), shortest=0.93, stray=3.5),
            curtain.locks(random, 21, 19, (1, 3.5), (2.5, 4.5), shortest=0.85, stray=6, arch=0),
        ]
    return _parted(body, 0.0, locks)


def waves(body: Body, random: np.random.Generator) -> Style:
    locks = []
    for curtain in map(_waved, _long_curtains(body, _SIDE_PARTING, fullness=1.0)):
        locks += [
            curtain.lining(28, 9, 0.9),
            curtain.locks(random, 22, 28, (11, 22), (1.5, 6), shortest=0.92, stray=5),
            curtain.locks(random, 11, 28, (1, 3.5), (3.5, 6), shortest=0.85, stray=6, arch=0),
        ]
    return _parted(body, _SIDE_PARTING, locks)


def bob(body: Body, random: np.random.Generator) -> Style:
    locks = []
    for side in (1, -1):
        curtain = _on_side(body, _guides(slice(None), _TO_CHIN), side)
        locks += [
            curtain.lining(15, 22, 0.98),
            curtain.locks(random, 56, 16, (9, 18), (1, 4), shortest=0.975, stray=2.5),
            curtain.locks(random, 30, 16, (1, 3), (2.5, 4), shortest=0.92, stray=5, arch=0),
        ]
    fringe = Curtain.through(body, np.concatenate([_FRINGE, _FRINGE[-2::-1] * (-1, 1, 1, 1)]))
    layers = [
        fringe.lining(8, 12, 0.8),
        fringe.locks(random, 50, 11, (4, 9), (0.5, 2.5), shortest=0.95, stray=1.5),
        fringe.locks(random, 70, 11, (1, 2.5), (1, 3), shortest=0.96, stray=3, arch=0),
    ]
    # It faces the light squarely, and would look paler than the rest.
    return _parted(body, 0.0, locks + [replace(layer, tone=0.84 * layer.tone) for layer in layers])


def _guides(strands: slice, fall: Floats) -> Floats:
    lifts = np.pad(_LIFTS[strands], ((0, 0), (0, fall.shape[1])), "edge")
    return np.dstack([np.concatenate([_CROWN[strands], fall], 1), lifts])


def _on_side(body: Body, guides: Floats, side: int) -> Curtain:
    return Curtain.through(body, (guides * (side, 1, 1, 1))[::-side])


def _long_curtains(body: Body, parting: float, fullness: float) -> list[Curtain]:
    curtains = []
    for side in (1, -1):
        for guides in (_guides(np.s_[:5], _OVER_CHEST), _guides(np.s_[4:], _DOWN_BACK)):
            x, _, z, lift = np.moveaxis(guides, -1, 0)
            outer = smoothstep(3, 9, lift)
            # The side that the hair is thrown to stands higher.
            lift *= 1 + fullness * (0.45 if side * parting < 0 else 0.15)
            x[:, 4:] *= 1 + fullness * outer[:, 4:] * (0.07, 0.12, 0.16, 0.16, 0.12)
            x[:, :4] += side * parting * smoothstep(-125, -50, z[:, :1]) * (1, 0.85, 0.4, 0.08)
            curtains.append(_on_side(body, guides, side))
    return curtains


def _waved(curtain: Curtain) -> Curtain:
    x, y, z = np.moveaxis(curtain.points, -1, 0)
    turn = np.arctan2(x, z + 75)
    phase = (2 * np.pi * y / 92 + 0.9 * np.sin(5 * turn) + 0.6 * turn)[..., None]
    spoke, round_about = (np.dstack([np.sin(angle), 0 * y, np.cos(angle)]) for angle in (turn, turn + np.pi / 2))
    swing = 6.5 * (0.5 + np.sin(phase)) * spoke + 8 * np.cos(phase) * np.tanh(x / 30)[..., None] * round_about
    return Curtain(curtain.points + smoothstep(65, -50, y)[..., None] * swing)


def _parted(body: Body, parting: float, locks: list[Locks]) -> Style:
    def flow(points: Floats) -> Floats:
        x, y, _ = points.T
        return np.c_[np.sign(x - parting), -0.5 - 3 * smoothstep(60, 20, y), np.full_like(x, -0.2)]

    def depth(points: Floats) -> Floats:
        x, _, z = points.T
        return np.minimum(inside(ROUNDED_HAIRLINE)(points), 2.5 * np.abs(x - parting) + 9 * smoothstep(-20, -70, z) - 1)

    # Pinned back, the ears stay under the hair on any head.
    skin = body.points.copy()
    skin[:, 0] -= body.is_ear * 0.8 * (skin[:, 0] - np.clip(skin[:, 0], -70, 70))
    return Style(skin, Growth(depth, flow, length=6, fade=5, contrast=0.1), locks)
