"""What each entry of a character file does to a kit's GLB, as JSON for a game's code and its programmer to read."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from playerface.rig.gltf_skin import joint_names
from playerface.rig.rig import Rig
from playerface.rig.skeleton import CHANNELS

TABLE_VERSION = 1
_DIGITS = 7


class Hairstyle(NamedTuple):
    morph: str | None  # that reshapes the scalp
    node: str | None  # that holds the locks
    layers: list[str]


def trait_morphs(rig: Rig) -> dict[int, str]:
    return {trait: f"trait_{rig.trait_names[trait]}" for trait in rig.traits.shaping.tolist()}


def identity_morphs(rig: Rig) -> list[str]:
    return [f"identity_{name}" for name in rig.description.morph_names]


def write_table(path: Path, rig: Rig, layers: list[str], marks: list[str], hairstyles: dict[str, Hairstyle]) -> None:
    """`layers` and `marks` are the paths of pictures."""
    joints, skeleton = joint_names(rig), rig.skeleton
    colours = zip(rig.colour_names, rig.neutral().colours[0], rig.surface.colour_map.unbind(1), strict=True)
    table = {
        "format_version": TABLE_VERSION,
        "rig": {"name": rig.name, "fingerprint": rig.fingerprint},
        "joints": [
            {"name": name, "parent": None if parent < 0 else joints[parent], "pivot": _rounded(pivot)}
            for name, parent, pivot in zip(joints, skeleton.parents.tolist(), skeleton.pivots, strict=True)
        ],
        "sliders": {
            name: [
                {"joint": joints[joint], "channel": CHANNELS[channel], "reach": _rounded(drives[joint, channel])}
                for joint, channel in drives.nonzero().tolist()
            ]
            for name, drives in zip(rig.slider_names, skeleton.drives, strict=True)
        },
        "morph_sliders": _morph_sliders(rig),
        "traits": _traits(rig, marks),
        "mark_window": _rounded(rig.traits.window),
        "colours": [{"name": name, "default": _rounded(rgb), "pigment": _rounded(rows)} for name, rgb, rows in colours],
        "layers": layers,
        "hairstyles": {name: style._asdict() for name, style in hairstyles.items()},
    }
    sections = ",\n".join(f' "{key}": {_one_entry_to_a_line(value)}' for key, value in table.items())
    path.write_text(f"{{\n{sections}\n}}\n")


def _morph_sliders(rig: Rig) -> dict[str, object]:
    if rig.morphs is None:
        return {}
    return {
        name: [
            {"morph": morph, "ends": _rounded(pair)}
            for morph, pair in zip(identity_morphs(rig), ends, strict=True)
            if pair.any()
        ]
        for name, ends in zip(rig.slider_names, rig.morphs.ends.permute(1, 2, 0), strict=True)
        if ends.any()
    }


def _traits(rig: Rig, pictures: list[str]) -> dict[str, object]:
    traits, morphs = rig.traits, trait_morphs(rig)
    marks = {
        trait: {"picture": pictures[row], "tint": _rounded(traits.tints[row]), "paint": _rounded(traits.pigments[row])}
        for row, trait in enumerate(traits.marking.tolist())
    }
    return {
        name: {"default": _rounded(traits.defaults[trait]), "morph": morphs.get(trait), "mark": marks.get(trait)}
        for trait, name in enumerate(rig.trait_names)
    }


def _rounded(values: Tensor) -> Any:
    return values.double().round(decimals=_DIGITS).tolist()


def _one_entry_to_a_line(section: object) -> str:
    if isinstance(section, dict):
        brackets, entries = "{}", [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in section.items()]
    elif isinstance(section, list):
        brackets, entries = "[]", [json.dumps(value) for value in section]
    else:
        return json.dumps(section)
    return brackets[0] + ",".join(f"\n  {entry}" for entry in entries) + "\n " + brackets[1]
