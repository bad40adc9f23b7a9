"""A rig as one character wears it: with a hairstyle, and perhaps the skin of a photo."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from playerface.errors import PlayerfaceError
from playerface.rig.params import HAIR, SKIN
from playerface.rig.rig import Rig
from playerface.rig.surface import DETAIL, MASKS


def dressed(rig: Rig, hairstyle: str | None = None, skin: NDArray[np.uint8] | None = None) -> Rig:
    """It takes the same parameters as `rig`, and is for drawing and export.

    `skin` is RGBA in the layout of the rig's texture, in which 128 stands for the character's own skin colour.
    """
    mesh, surface, traits = rig.mesh, rig.surface, rig.traits
    if hairstyle is not None and hairstyle not in rig.hairstyle_names:
        choices = ", ".join(rig.hairstyle_names) or "none"
        raise PlayerfaceError(f"the rig {rig.name} has no hairstyle named {hairstyle!r}; it has {choices}")
    if hairstyle is not None and rig.hairstyles is not None:
        mesh, surface, follows = rig.hairstyles.dress(rig.hairstyle_names.index(hairstyle), mesh, surface)
        traits = replace(traits, shapes=traits.shapes[:, follows])
    marks = rig.traits.texels if len(traits.marking) else None
    if skin is not None:
        skin = np.asarray(cv2.resize(skin, surface.label_texels.shape[::-1], interpolation=cv2.INTER_CUBIC), np.uint8)
        cover = skin[..., 3].astype(np.float32) * (255 - surface.texels[..., HAIR]) / 255**2  # hair stays on top
        surface = surface.repainted(_under_skin(surface.texels, skin, cover), surface.label_texels)
        if marks is not None:  # the photo shows its own
            marks = (marks * (1 - cover[traits.window_in(len(cover))])).astype(np.uint8)
    traits = replace(traits)
    if marks is not None:
        traits.texels = marks

    worn = Rig(
        rig.description,
        mesh,
        rig.skeleton,
        rig.anchors,
        surface,
        rig.identity_modes,
        traits,
        None,
        rig.arkit,
        rig.morphs,
        rig.source,
    )
    worn.fingerprint = rig.fingerprint
    return worn


def _under_skin(texels: NDArray[np.uint8], skin: NDArray[np.uint8], cover: np.ndarray) -> NDArray[np.uint8]:
    covered = cover > 0
    before = texels[covered].astype(np.float32)
    paint = before.copy()
    paint[:, MASKS], paint[:, DETAIL] = 255 * (np.arange(MASKS.stop) == SKIN), skin[covered, :3]
    texels = texels.copy()
    texels[covered] = np.rint(before + cover[covered, None] * (paint - before))
    return texels
