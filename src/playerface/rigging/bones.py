"""Table 4's 29 bones: where each sits, what it holds, and how far its sliders go.

Lengths are millimetres on a head whose eyes are 62 mm apart. A paired bone is given on the character's left.
"""

# ruff: noqa: E501 (one bone to a line)

from typing import NamedTuple

import numpy as np

from playerface.rig.skeleton import CHANNELS

EYE_DISTANCE = 62.0

Triple = tuple[float, float, float]


class Bone(NamedTuple):
    name: str
    parent: str | None
    landmarks: tuple[int, ...]  # it sits at their mean
    offset: Triple  # and this far from it
    radii: Triple  # of the Gaussian by which its claim on the mesh fades
    claim: float  # at its centre, against its parent's 1
    move: Triple  # each slider's reach either way; 0 bans it
    turn: Triple  # radians
    stretch: Triple  # log scale


# Symmetry leaves a bone on the midline no tx, ry or rz. The other bans make up Table 4's counts.
# fmt: off
BONES = (
    #    name                parent       landmarks  offset           radii       claim  move             turn                stretch
    Bone("eyebrow_head",     None,        (22,),     (3, 0, 0),       (12, 9, 25),    9, (4, 4.5, 3),     (0, .15, .18),      (.25, .6, .2)),
    Bone("eyebrow_body",     None,        (24,),     (-1, -1, 0),     (14, 9, 25),   10, (4, 5, 3),       (0, .15, .16),      (.25, .6, .2)),
    Bone("eyebrow_tail",     None,        (25, 26),  (1, 1, 0),       (12, 11, 24),  10, (4, 5.5, 3),     (0, .15, .16),      (.25, .6, .2)),
    Bone("eye",              None,        (42, 45),  (0, 0, -9),      (12, 7.5, 32), 70, (3.5, 3, 3),     (0, 0, .16),        (.16, .2, 0)),
    Bone("outside_eyelid",   "eye",       (44,),     (2, 1.5, 0),     (6.5, 4.2, 14), 3, (2, 2, .8),      (.12, .1, .2),      (.25, .2, .1)),
    Bone("inside_eyelid",    "eye",       (43,),     (-1, 1.5, 0),    (6, 4.2, 14),   3, (2, 2, .8),      (.12, .1, .2),      (.25, .2, .1)),
    Bone("lower_eyelid",     "eye",       (46, 47),  (0, -1.5, 0),    (8.5, 4, 14),   3, (2, 2, .8),      (.15, .08, .15),    (.2, .35, .15)),
    Bone("inner_eye_corner", "eye",       (42,),     (-1, 0, 0),      (5, 5, 14),     3, (2.2, 2, 1),     (.15, .15, .3),     (.25, .3, .15)),
    Bone("outer_eye_corner", "eye",       (45,),     (1.5, 0, 0),     (5, 5.5, 14),   3, (2, 2.2, 1),     (.15, .12, .3),     (.25, .3, .15)),
    Bone("nose_body",        None,        (30, 33),  (0, 3, -8),      (15, 12, 35),  35, (0, 6, 4.5),     (0, 0, 0),          (.25, 0, 0)),
    Bone("nose_bridge",      None,        (27, 28),  (0, -5, 0),      (9, 13, 22),    6, (0, 4, 5),       (.2, 0, 0),         (.4, .2, .25)),
    Bone("nose_wing",        "nose_body", (35,),     (3, 3, -1),      (7, 8, 16),     3, (3.5, 3, 2.5),   (.2, .25, .25),     (.3, .3, .2)),
    Bone("nose_tip",         "nose_body", (30,),     (0, 0, 0),       (9, 9, 11),     4, (0, 4, 4.5),     (.25, 0, 0),        (.35, .25, .25)),
    Bone("nose_bottom",      "nose_body", (33,),     (0, 0, 0),       (7, 5, 12),   2.5, (0, 2.5, 2.5),   (.2, 0, 0),         (.3, .25, .2)),
    Bone("mouth",            None,        (62, 66),  (0, 0, -3),      (26, 14, 40),  22, (0, 7, 5),       (0, 0, 0),          (.22, 0, 0)),
    Bone("middle_upper_lip", "mouth",     (51,),     (0, 1, 0),       (9, 5, 14),     3, (0, 4, 3),       (.2, 0, 0),         (.3, .4, .25)),
    Bone("outer_upper_lip",  "mouth",     (53,),     (0, 1.5, 0),     (7, 4.5, 14), 2.5, (2.5, 3.5, 2.5), (.15, .15, .2),     (.25, .4, .2)),
    Bone("middle_lower_lip", "mouth",     (57,),     (0, -1, 0),      (10, 6, 14),    3, (0, 5, 3),       (.1, 0, 0),         (.3, .15, .2)),
    Bone("outer_lower_lip",  "mouth",     (55,),     (1, -1.5, 0),    (7, 5, 14),   2.5, (2.5, 4, 2.5),   (.1, .15, .12),     (.25, .15, .2)),
    Bone("mouth_corner",     "mouth",     (54,),     (2, 0, 0),       (7, 8, 18),     3, (3.5, 3, 2),     (.15, .15, .2),     (.25, .2, .2)),
    Bone("forehead",         None,        (21, 22),  (0, 52, -50),    (110, 38, 120), 6, (0, 10, 7),      (.08, 0, 0),        (.12, .14, .07)),
    Bone("glabellum",        None,        (21, 22),  (0, -2, 0),      (8, 11, 22),    3, (0, 3, 3),       (.15, 0, 0),        (.3, .2, .2)),
    Bone("cheekbone",        None,        (45, 15),  (5, -4, 9),      (20, 22, 32),   3, (8, 6, 6),       (0, 0, 0),          (.2, .2, 0)),
    Bone("risorius",         None,        (35, 13),  (-2, 10, 27),    (15, 17, 25), 1.6, (5, 5, 5),       (0, 0, 0),          (.2, .2, 0)),
    Bone("cheek",            None,        (13, 54),  (10, 3, 8),      (20, 22, 30),   2, (8, 6, 6),       (0, 0, 0),          (.2, .2, .2)),
    Bone("jaw",              None,        (8,),      (0, -2, 0),      (48, 26, 56),   7, (0, 12, 8),      (.12, 0, 0),        (.22, .15, .15)),
    Bone("lower_jaw",        "jaw",       (10,),     (0, 2, 0),       (19, 20, 35), 1.8, (6, 6, 5),       (.12, .15, .15),    (.2, .15, .15)),
    Bone("mandibular",       None,        (12,),     (2, -6, 4),      (28, 27, 42),   3, (11, 9, 6),      (.12, .12, .15),    (.2, .15, .15)),
    Bone("outer_jaw",        None,        (15,),     (10, 0, -14),    (32, 36, 42),   5, (10, 7, 6),      (.1, .15, .1),      (.2, .15, .12)),
)
# fmt: on

SLIDER_NAMES = [f"{bone.name}.{channel}" for bone in BONES for channel in CHANNELS]
# What a mirror does to each channel.
MIRRORED_CHANNELS = np.array([-1, 1, 1, 1, -1, -1, 1, 1, 1])


def is_paired(bone: Bone) -> bool:
    return bone.move[0] != 0
