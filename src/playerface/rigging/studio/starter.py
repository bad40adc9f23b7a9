"""Fills in what a slider file leaves unsaid, from the model's own bones and morphs."""

import re

import numpy as np

from playerface.rig.mesh import Piece
from playerface.rig.skeleton import CHANNELS
from playerface.rigging.bones import BONES, MIRRORED_CHANNELS
from playerface.rigging.studio.bust import Bust
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.morph_names import expression_morphs, identity_morphs
from playerface.rigging.studio.own_bones import twin_of
from playerface.rigging.studio.slider_file import Slider, SliderFile

_FEWEST_BONES = 4  # a jaw and eyes are for animation, and cannot make a likeness
_FACE, _FACE_RADIUS, _WIDEST_HOLD = (0, -0.03, 0.01), 0.095, 0.05
_REACH = (3.0, 3.0, 3.0, 0.1, 0.1, 0.1, 0.15, 0.15, 0.15)
_SIDE = re.compile(r"(?i:left)|^[Ll][_. -]|[_. -][Ll](?=$|[_. -])")


def completed(file: SliderFile, model: Model, bust: Bust) -> SliderFile:
    automatic, sliders = file.automatic_bones, file.sliders
    if sliders is None:
        sliders = {name: Slider(morphs={name: (-1, 1)}) for name in identity_morphs(model.morph_names)}
        if not automatic:
            sliders = _bone_sliders(model, bust) | sliders
    if automatic is None:
        automatic = not any(slider.bones or slider.morphs for slider in sliders.values())
    if automatic and file.sliders is None:
        sliders = {
            f"{bone.name}.{channel}": Slider(range=1, locked=False)
            for bone in BONES
            for channel, reach in zip(CHANNELS, (*bone.move, *bone.turn, *bone.stretch), strict=True)
            if reach
        } | sliders
    expressions = expression_morphs(model.morph_names) if file.expressions is None else file.expressions
    return file.model_copy(update={"automatic_bones": automatic, "sliders": sliders, "expressions": expressions})


def _bone_sliders(model: Model, bust: Bust) -> dict[str, Slider]:
    """Nine sliders for each bone that holds a small part of the face's skin, less those that would break symmetry."""
    bones, weights = model.influences()
    holds = {}
    for bone in np.unique(bones[bust.origins][weights[bust.origins] > 0]).tolist():
        held = (weights * (bones == bone)).sum(1)
        centre = np.average(model.vertices, 0, held)
        spread = np.sqrt(np.average(np.square(model.vertices - centre).sum(1), weights=held))
        is_joint = "mesh" not in model.document.json["nodes"][bone]
        if is_joint and np.linalg.norm(centre - _FACE) < _FACE_RADIUS and spread < _WIDEST_HOLD:
            holds[bone] = (
                np.average(bust.pieces == Piece.SKIN, weights=held),
                np.average(bust.pieces == Piece.EYE, weights=held),
            )
    if sum(skin > 0.5 for skin, _ in holds.values()) < _FEWEST_BONES:
        return {}

    sliders: dict[str, Slider] = {}
    for bone, (skin, eye) in holds.items():
        twin, name = twin_of(model, bone), model.name(bone)
        paired = twin not in (None, bone)
        if skin + eye < 0.5 or (paired and model.pivots[bone, 0] < 0):
            continue
        stem = (_SIDE.sub("", name).strip("_. -") if paired else name) or name
        stem = name if f"{stem}.ty" in sliders else stem
        for channel, reach, mirrored in zip(CHANNELS, _REACH, MIRRORED_CHANNELS, strict=True):
            if twin != bone or mirrored > 0:
                gaze = bool(eye > 0.5 and channel in ("rx", "ry"))
                settings = {"bones": {name: {channel: reach}}, "mirror": paired, "locked": gaze}
                sliders[f"{stem}.{channel}"] = Slider.model_validate(settings)
    return sliders
