"""What a morph target does, going by the names that common tools give."""

import re

from playerface.rig.arkit import ARKIT_NAMES
from playerface.rigging.expressions import EXPRESSIONS

# Other tools' names for ARKit's shapes, best first: Autodesk's Character Generator, Reallusion, VRoid and VRChat.
# `?` stands for the side, and `+` joins targets that belong together.
_ALIASES = {
    "eyeBlink?": ("?eyeClose_h", "Eye_Blink_?", "Fcl_EYE_Close_?", "vrc_blink_?", "Blink_?"),
    "eyeWide?": ("?eyeOpen_h",),
    "eyeSquint?": ("?lowLid_h", "vrc_lowerlid_?"),
    "browInnerUp": ("RbrowUp_h+LbrowUp_h", "Brow_Raise_Inner_L+Brow_Raise_Inner_R"),
    "browOuterUp?": ("??browUp_h", "Brow_Raise_Outer_?"),
    "browDown?": ("?browDown_h", "Brow_Drop_?"),
    "jawOpen": ("AE_AA_h+t_AE_AA_h", "AE_AA_h", "Fcl_MTH_A", "vrc_v_aa", "viseme_aa", "mouthOpen"),
    "noseSneer?": ("?disgust_h", "Nose_Sneer_?"),
    "mouthUpperUp?": ("?lipUp_h", "Mouth_Up_Upper_?"),
    "mouthLowerDown?": ("?lipDown_h", "Mouth_Down_Lower_?"),
    "mouthSmile?": ("?smileOpen_h",),
    "mouthPucker": ("Kiss_h", "Fcl_MTH_U", "vrc_v_ou", "viseme_U"),
    "cheekPuff": ("Rblow_h+Lblow_h", "Cheek_Puff_L+Cheek_Puff_R"),
    "mouthFrown?": ("?mouthSad_h",),
    "jaw?": ("?jaw_h+t_?jaw_h",),
}
_FEATURE = r"nose|nostril|chin|jaw|cheek|eye|brow|lip|mouth|ear|face|head|temple"
_MEASURE = (
    r"width|wider|narrow|size|scale|length|longer|shorter|height|depth|big|large|small|thick|thin|round|square|"
    r"pointed|spacing|distance|angle|incr|decr"
)
_IDENTITY = re.compile(rf"^(?=.*({_FEATURE}))(?=.*({_MEASURE}))|identity|(^|[\W_])id[\W_\d]", re.IGNORECASE)


def morphs_for(shape: str, names: list[str]) -> list[str]:
    """Those of `names` that together make one of ARKit's shapes; none if the model lacks it."""
    plain = {name: _plain(name) for name in names}
    stem, side = re.sub("(Left|Right)$", "?", shape), "left" if shape.endswith("Left") else "right"
    for alias in (stem, *_ALIASES.get(stem, ())):
        for spelling in (side, side[0]):
            wanted = {_plain(part) for part in alias.replace("?", spelling).split("+")}
            if wanted <= {*plain.values()}:
                return [name for name in names if plain[name] in wanted]
    return []


def expression_morphs(names: list[str]) -> dict[str, dict[str, float]]:
    """The weights of the model's morphs in each expression that it has all the shapes for."""
    found = ((row, [morphs_for(shape, names) for shape in row.arkit_shapes]) for row in EXPRESSIONS)
    return {row.name: {name: row.strength for one in shapes for name in one} for row, shapes in found if all(shapes)}


def identity_morphs(names: list[str]) -> list[str]:
    arkit = {_plain(name) for name in ARKIT_NAMES}
    return [name for name in names if _IDENTITY.search(name.rpartition(":")[2]) and _plain(name) not in arkit]


def _plain(name: str) -> str:
    """Without the deformer's prefix, case or punctuation."""
    return re.sub(r"[\W_]", "", re.split(r"[.:](?![LR]$)", name)[-1]).lower()
