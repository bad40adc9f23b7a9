"""The base head's shape, and the ways in which people differ from it, in MakeHuman's modelling targets."""

import numpy as np

from playerface.rig.arkit import ARKIT_NAMES
from playerface.rigging.default.makehuman import MakeHuman
from playerface.rigging.expressions import from_arkit
from playerface.rigging.head import Floats, smoothstep

_ANCESTRIES = ("african", "asian", "caucasian")
MASCULINITY_OF_BASE = 0.4
_EYE_DISTANCE = 62.0
# Shuts the hairline that MakeHuman leaves between the lips, and levels their corners.
_RESTING_EXPRESSION = {"jawOpen": -0.025, "mouthSmileLeft": 0.07, "mouthSmileRight": 0.07}

# MakeHuman's average head has closer, sleepier eyes and a smaller, sadder mouth than the average photo shows.
_REFINEMENTS = {
    "eyes/*-eye-trans-out": 0.3,
    "eyes/*-eye-scale-incr": 0.25,
    "eyes/*-eye-height2-incr": 0.15,
    "eyes/*-eye-height1-incr": 0.2,
    "eyes/*-eye-bag-decr": 0.4,
    "eyebrows/eyebrows-trans-up": 0.15,
    "nose/nose-point-width-decr": 0.25,
    "nose/nose-scale-depth-incr": 0.15,
    "mouth/mouth-scale-horiz-incr": 0.2,
    "mouth/mouth-scale-vert-decr": 0.15,
    "mouth/mouth-trans-backward": 0.22,
    "mouth/mouth-cupidsbow-incr": 0.3,
    "chin/chin-prominent-incr": 0.15,
    "chin/chin-height-incr": 0.1,
    "head/head-oval": 0.1,
    "head/head-round": 0.08,
    "chin/chin-width-decr": 0.2,
    "neck/neck-scale-horiz-decr": 0.25,
    "nose/nose-width2-decr": 0.2,
    "nose/nose-point-up": 0.15,
    "cheek/*-cheek-bones-incr": 0.2,
    "head/head-scale-horiz-incr": 0.1,
    "ears/*-ear-trans-up": 0.3,
    "ears/*-ear-flap-decr": 0.2,
}

# Each is one standard deviation, either way.
_VARIATIONS = {
    "head/head-fat-incr": 0.35,
    "head/head-age-incr": 0.25,
    "head/head-oval": 0.2,
    "head/head-round": 0.2,
    "head/head-square": 0.2,
    "head/head-triangular": 0.15,
    "head/head-invertedtriangular": 0.15,
    "head/head-scale-horiz-incr": 0.15,
    "head/head-scale-vert-incr": 0.12,
    "chin/chin-bones-incr": 0.25,
    "chin/chin-height-incr": 0.22,
    "chin/chin-prominent-incr": 0.3,
    "chin/chin-width-incr": 0.35,
    "cheek/*-cheek-bones-incr": 0.35,
    "cheek/*-cheek-volume-incr": 0.2,
    "forehead/forehead-scale-vert-incr": 0.25,
    "eyebrows/eyebrows-angle-up": 0.45,
    "eyebrows/eyebrows-trans-up": 0.6,
    "eyebrows/eyebrows-trans-forward": 0.3,
    "eyes/*-eye-scale-incr": 0.45,
    "eyes/*-eye-trans-out": 0.3,
    "eyes/*-eye-height2-incr": 0.45,
    "eyes/*-eye-corner1-up": 0.3,
    "eyes/*-eye-corner2-up": 0.3,
    "nose/nose-scale-horiz-incr": 0.5,
    "nose/nose-scale-vert-incr": 0.35,
    "nose/nose-scale-depth-incr": 0.3,
    "nose/nose-trans-up": 0.25,
    "nose/nose-point-up": 0.45,
    "nose/nose-point-width-incr": 0.5,
    "nose/nose-hump-incr": 0.3,
    "nose/nose-flaring-incr": 0.45,
    "mouth/mouth-scale-horiz-incr": 0.3,
    "mouth/mouth-scale-vert-incr": 0.4,
    "mouth/mouth-trans-up": 0.25,
    "mouth/mouth-trans-forward": 0.1,
    "mouth/mouth-upperlip-height-incr": 0.55,
    "mouth/mouth-lowerlip-height-incr": 0.55,
    "mouth/mouth-angles-up": 0.15,
}

# Each is the whole range of a trait. Masculinity also has MakeHuman's difference between the sexes.
TRAIT_TARGETS = {
    "masculinity": {
        "neck/neck-scale-horiz-incr": 0.45,
        "chin/chin-width-incr": 0.45,
        "chin/chin-bones-incr": 0.4,
        "eyebrows/eyebrows-trans-forward": 0.3,
        "eyebrows/eyebrows-trans-down": 0.6,
        "nose/nose-scale-horiz-incr": 0.3,
        "nose/nose-volume-incr": 0.3,
        "mouth/mouth-lowerlip-volume-decr": 0.4,
        "mouth/mouth-upperlip-volume-decr": 0.4,
        "cheek/*-cheek-bones-decr": 0.3,
    },
    "age": {"head/head-age-incr": 0.8},
    "fullness": {"head/head-fat-incr": 1.2, "neck/neck-double-incr": 0.6, "neck/neck-scale-horiz-incr": 0.3},
    "hooded_lids": {"eyes/*-eye-eyefold-down": 1.2},
    "flat_lids": {"eyes/*-eye-epicanthus-in": 0.9, "eyes/*-eye-eyefold-convex": 0.8},
    "eye_bags": {"eyes/*-eye-bag-incr": 1.0},
}


def figure_shapes(human: MakeHuman) -> Floats:
    """[1 + 22 + 52 + traits + variations, V, 3] for the whole body. The origin is midway between the eyeballs."""
    adults = np.array(
        [[human.target(f"macrodetails/{one}-{sex}-young") for one in _ANCESTRIES] for sex in ("female", "male")]
    )
    female, male = adults.mean(1)
    rest = human.vertices + (1 - MASCULINITY_OF_BASE) * female + MASCULINITY_OF_BASE * male
    rest += sum(amount * human.target(name) for name, amount in _REFINEMENTS.items())
    rest += sum(amount * human.arkit_shape(name) for name, amount in _RESTING_EXPRESSION.items())
    variations = [0.4 * (male - female), *(0.45 * (adults.mean(0) - adults.mean((0, 1))))]
    variations += [amount * human.target(name) for name, amount in _VARIATIONS.items()]

    traits = np.array([sum(k * human.target(name) for name, k in one.items()) for one in TRAIT_TARGETS.values()])
    traits[0] += male - female

    eyeball = np.unique(human.groups["helper-l-eye"].quads)
    eye = rest[eyeball].mean(0)
    centred = rest - eye * [0, 1, 1]
    # A trait leaves the eyes where they are, since the head's size and place belong to the pose.
    eye_shifts = traits[:, eyeball].mean(1, keepdims=True)
    traits -= eye_shifts * [0, 1, 1] + centred * eye_shifts[..., :1] / eye[0]
    traits[..., 1] *= smoothstep(-230, -160, centred[:, 1])  # the bust stays level where it is cut
    arkit = {name: human.arkit_shape(name) for name in ARKIT_NAMES}
    shapes = np.concatenate([[centred], from_arkit(arkit.__getitem__), [*arkit.values()], traits, variations])
    return shapes * (_EYE_DISTANCE / 2 / eye[0])
