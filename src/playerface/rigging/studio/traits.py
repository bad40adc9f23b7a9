"""The default character's traits on another head: its base shapes, facial hair, lines and make-up."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
import torch
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from torch import Tensor

from playerface.rig import Rig
from playerface.rig.mesh import Piece
from playerface.rig.params import HAIR
from playerface.rig.traits import AVERAGE_FACE, Traits
from playerface.rig.unwrap import at_texels
from playerface.rigging.head import MIRROR, Floats, smoothstep
from playerface.rigging.studio.transfer import rest_landmarks, transferred
from playerface_data.landmarks import JAW, LEFT_EYE, MIRRORED, RIGHT_EYE
from playerface_data.parts import Part

_MOST_UNLIKE = 0.006  # metres between the two heads' features, on average; beyond that it is a cartoon
_HELD = [(x, y, z) for x in (-0.1, 0.1) for y, z in ((0.15, -0.06), (0, -0.18), (-0.19, -0.12), (-0.19, 0))]
_SMOOTH_OVER, _LID_SHARE = 0.012, 0.6
_MARKED = (Part.SKIN, Part.NOSE, Part.NECK, Part.LEFT_BROW, Part.RIGHT_BROW)
_BORDER = 12

Warp = Callable[[Floats], Floats]


def borrowed_traits(rig: Rig, donor: Rig) -> tuple[list[str], Traits | None]:
    """The last trait takes the face's own proportions towards the donor's. A stylised head gets none."""
    mesh, own = rig.mesh, rest_landmarks(rig)
    if np.linalg.norm((rest_landmarks(donor) - own)[JAW.stop :, :2], axis=1).mean() > _MOST_UNLIKE:
        return [], None
    rest, pieces = mesh.rest.numpy(), mesh.pieces.numpy()
    shift = _towards(own, rest_landmarks(donor))
    average = shift(rest)
    for eye in (RIGHT_EYE, LEFT_EYE):
        average[(pieces == Piece.EYE) & (rest[:, 0] * own[eye.start, 0] > 0)] = shift(own[eye]).mean(0)
    shapes = transferred(donor, donor.traits.shapes.numpy(), rest, mesh.triangles.numpy(), pieces, own, [*Piece])
    encoded_marks, window = _marks(rig, donor, shift)
    return [*donor.trait_names, AVERAGE_FACE], replace(
        donor.traits,
        defaults=torch.cat([donor.traits.defaults, torch.zeros(1)]),
        shaping=torch.cat([donor.traits.shaping, torch.tensor([len(donor.trait_names)])]),
        shapes=torch.from_numpy(np.r_[shapes, average[None]]).half().float(),
        encoded_marks=encoded_marks,
        window=window,
    )


def _towards(own: Floats, wanted: Floats) -> Warp:
    """The smooth offsets that take one head's landmarks to another's."""
    offsets = wanted - own
    offsets = (offsets + offsets[MIRRORED] * MIRROR) / 2
    offsets[:6, 2] = offsets[11:17, 2] = 0  # depths on the outline are unsure
    for eye in (RIGHT_EYE, LEFT_EYE):  # the lids must stay on the eyeball
        middle = offsets[eye].mean(0)
        offsets[eye] = middle + (offsets[eye] - middle) * (_LID_SHARE, _LID_SHARE, 0)
    guides, moves = np.r_[own[:60], _HELD], np.r_[offsets[:60], np.zeros((len(_HELD), 3))]
    field = RBFInterpolator(guides, moves, smoothing=0.08, kernel="multiquadric", epsilon=1 / _SMOOTH_OVER, degree=0)
    return lambda points: field(points) * smoothstep(-0.19, -0.14, points[:, 1:2])


def _marks(rig: Rig, donor: Rig, shift: Warp) -> tuple[Tensor, Tensor]:
    """Each texel of the face takes the marks of the donor's nearest."""
    rest = rig.mesh.rest.numpy()
    places, inside = _texel_places(rig, rest + shift(rest))
    inside &= np.isin(rig.surface.label_texels, _MARKED) & (np.linalg.norm(places - (0, -0.03, 0), axis=-1) < 0.115)
    donor_places, donor_inside = (
        values[donor.traits.window_in(len(values))] for values in _texel_places(donor, donor.mesh.rest.numpy())
    )
    tree = KDTree(donor_places[donor_inside], balanced_tree=False, compact_nodes=False)
    nearest = tree.query(places[inside], eps=0.05)[1]
    marks = np.zeros((len(donor.traits.marking), *inside.shape), np.uint8)
    marks[:, inside] = donor.traits.texels[:, donor_inside][:, nearest] * (1 - rig.surface.texels[inside, HAIR] / 255)

    left, top, width, height = cv2.boundingRect(cv2.dilate(inside.view(np.uint8), np.ones((2 * _BORDER + 1,) * 2)))
    marks = marks[:, top : top + height, left : left + width]
    marks[:, [0, 1, -2, -1]] = marks[..., [0, 1, -2, -1]] = 0  # the border repeats outwards
    window = torch.tensor([(left, top), (left + width, top + height)]) / len(inside)
    return torch.from_numpy(cv2.imencode(".png", np.concatenate(marks))[1].ravel()), window


def _texel_places(rig: Rig, vertices: Floats) -> tuple[np.ndarray, np.ndarray]:
    surface, values = rig.surface, torch.from_numpy(vertices).float()
    places, ids = at_texels(surface.uv, surface.uv_triangles, rig.mesh.triangles, values, len(surface.label_texels))
    return places.numpy(), ids.numpy() >= 0
