"""A rig's names as a player reads them: sliders by face part, and expressions by mood."""

import re

from playerface.rig import Rig

# The first part with a word in the slider's name takes it. They are shown in this order too.
_PARTS = {
    "Brows": "brow|glabell",
    "Eyes": "eye|lid|iris|pupil",
    "Nose": "nose|nostril",
    "Mouth": "mouth|lip|teeth",
    "Cheeks": "cheek|risorius",
    "Jaw": "jaw|chin|mandib",
    "Head": "head|skull|face|neck|(?<![a-z])ear",
    "Other": "",
}
_CHANNELS = {
    "tx": "Sideways",
    "ty": "Down, up",
    "tz": "Back, forward",
    "rx": "Tip",
    "ry": "Turn",
    "rz": "Slant",
    "sx": "Width",
    "sy": "Height",
    "sz": "Depth",
}
_MOODS = {
    "Neutral": {},
    "Smile": {"lip_corner_pull": 0.8, "lid_tighten": 0.2},
    "Laugh": {"lip_corner_pull": 1.0, "jaw_open": 0.2, "upper_lip_raise": 0.7, "lid_tighten": 0.5},
    "Surprise": {
        "jaw_open": 0.4,
        "upper_lid_raise": 0.8,
        "inner_brow_raise": 0.8,
        "left_outer_brow_raise": 0.8,
        "right_outer_brow_raise": 0.8,
    },
    "Anger": {"brow_lower": 1.0, "nose_wrinkle": 0.6, "lid_tighten": 0.5},
    "Sadness": {"inner_brow_raise": 0.9, "lip_corner_depress": 0.8},
    "Blink": {"eye_close": 1.0},
}

Sliders = dict[str, str]  # each name with its label


def readable(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def slider_groups(rig: Rig) -> dict[str, dict[str, Sliders]]:
    """The sliders that have an effect, by part and then by bone. One that is not named `bone.channel` has no bone."""
    parts: dict[str, dict[str, Sliders]] = {part: {} for part in _PARTS}
    for name, free in zip(rig.slider_names, rig.free.tolist(), strict=True):
        if free:
            part = next(part for part, words in _PARTS.items() if re.search(words, name, re.IGNORECASE))
            bone, _, channel = name.rpartition(".")
            bone, label = (bone, _CHANNELS[channel]) if bone and channel in _CHANNELS else ("general", readable(name))
            parts[part].setdefault(readable(bone), {})[name] = label
    return {part: bones for part, bones in parts.items() if bones}


def moods(rig: Rig) -> dict[str, dict[str, float]]:
    return {mood: amounts for mood, amounts in _MOODS.items() if amounts.keys() <= set(rig.expression_names)}
