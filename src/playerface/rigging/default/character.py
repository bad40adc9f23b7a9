"""Puts the default character together."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree

from playerface.perception.dlib_predictor import DlibPredictor
from playerface.rig.arkit import ARKIT_NAMES, ArkitShapes
from playerface.rig.mesh import Piece
from playerface.rig.rig import Rig
from playerface.rig.surface import Surface
from playerface.rigging.autorig import rig_head
from playerface.rigging.default import brows, eyes, hair, lashes, mouth, skin
from playerface.rigging.default.atlas import paint_surface
from playerface.rigging.default.bust import bust
from playerface.rigging.default.canvas import Canvas
from playerface.rigging.default.figure import TRAIT_TARGETS, figure_shapes
from playerface.rigging.default.hairstyles import HAIRSTYLE_NAMES, build_hairstyles
from playerface.rigging.default.makehuman import MakeHuman, find_data
from playerface.rigging.default.occlusion import openness
from playerface.rigging.default.patch import Patch, Region, join
from playerface.rigging.default.traits import default_traits
from playerface.rigging.expressions import EXPRESSIONS, EYE_CLOSE, JAW_OPEN
from playerface.rigging.head import Floats, Head
from playerface.rigging.landmark_search import find_landmarks

_LICENCES = ["Mesh, targets and expressions: MakeHuman, CC0 1.0, as packaged in Naver's anny"]
_PIECES = {
    Region.RIGHT_EYE: Piece.EYE,
    Region.LEFT_EYE: Piece.EYE,
    Region.LASHES: Piece.LASHES,
    Region.UPPER_TEETH: Piece.TEETH,
    Region.LOWER_TEETH: Piece.TEETH,
    Region.TONGUE: Piece.TONGUE,
}


def build_default_rig(landmark_model: Path) -> Rig:
    """`landmark_model` is dlib's 68-point predictor."""
    predictor = DlibPredictor(landmark_model)
    human = MakeHuman(find_data())
    head, surface, trait_shapes, arkit_shapes = default_head(human)
    rig = rig_head("default", head, find_landmarks(head, surface, predictor), surface, _LICENCES)
    trait_names, traits = default_traits(rig, trait_shapes, *_lash_roots(human, figure_shapes(human)))
    description = replace(rig.description, trait_names=trait_names, hairstyle_names=HAIRSTYLE_NAMES)
    hairstyles = build_hairstyles(human, rig)
    parts = rig.mesh, rig.skeleton, rig.anchors, rig.surface, rig.identity_modes
    return Rig(description, *parts, traits, hairstyles, arkit=ArkitShapes.of(torch.from_numpy(arkit_shapes)))


def default_head(human: MakeHuman) -> tuple[Head, Surface, Floats, Floats]:
    """Also the shapes of its traits, and ARKit's."""
    shapes = figure_shapes(human)
    bald = bust(human, shapes)
    is_ear = np.zeros(len(bald.rest))
    on_head = bald.regions == Region.HEAD
    is_ear[bald.triangles[on_head].ravel()] = human.is_ear(bald.uv[on_head].reshape(-1, 2))
    solid = join(
        [
            hair.with_hair(bald, is_ear),
            *(eyes.eyeball(human, shapes, eye) for eye in (Region.RIGHT_EYE, Region.LEFT_EYE)),
            *(mouth.teeth(human, shapes, row) for row in (Region.UPPER_TEETH, Region.LOWER_TEETH)),
            mouth.tongue(human, shapes),
        ]
    )
    whole = join([solid, lashes.lashes(human, shapes)])

    pieces = np.full(len(whole.rest), Piece.SKIN, np.uint8)
    for region, piece in _PIECES.items():
        pieces[whole.triangles[whole.regions == region]] = piece
    (rest,), expressions, arkit, traits, variations = np.split(
        whole.shapes / 1000, np.cumsum([1, len(EXPRESSIONS), len(ARKIT_NAMES), len(TRAIT_TARGETS)])
    )
    arkit = eyes.with_turning_eyes(1000 * arkit, whole.rest, pieces == Piece.EYE) / 1000
    head = Head(rest, whole.triangles, pieces, expressions, variations)
    return head, _paint(human, shapes, solid, whole), traits, arkit


def _paint(human: MakeHuman, shapes: Floats, solid: Patch, whole: Patch) -> Surface:
    # A blink and an open mouth show skin that is hidden at rest, and it must not be black.
    at_rest = openness(solid, solid.rest)
    moved = openness(solid, solid.rest + solid.shapes[1 + EYE_CLOSE] + 0.5 * solid.shapes[1 + JAW_OPEN])
    light = np.ones(len(whole.rest))
    light[: len(at_rest)] = at_rest + 0.4 * np.maximum(moved - at_rest, 0)

    lid_margins, lip_margin = (_border(solid, Region.HEAD, inner) for inner in (Region.SOCKETS, Region.MOUTH_LINING))
    upper_roots, lower_roots = _lash_roots(human, shapes)

    def from_lip_margin(canvas: Canvas) -> Floats:
        return KDTree(lip_margin).query(canvas.positions, distance_upper_bound=30)[0]

    def paint(canvas: Canvas) -> None:
        match canvas.region:
            case Region.HEAD:
                is_ear = human.is_ear(canvas.uv)
                skin.paint_skin(canvas, is_ear)
                skin.paint_lips(canvas, from_lip_margin(canvas))
                skin.paint_lash_lines(canvas, upper_roots, lower_roots)
                brows.paint_brows(canvas)
                hair.paint_hair(canvas, is_ear)
                skin.paint_shadows(canvas)
            case Region.TORSO:
                skin.paint_skin(canvas, np.zeros(len(canvas.uv)))
                skin.paint_shirt(canvas)
                skin.paint_shadows(canvas)
            case Region.RIGHT_EYE | Region.LEFT_EYE:
                eyes.paint_eyeball(canvas, lid_margins)
            case Region.SOCKETS:
                eyes.paint_sockets(canvas)
            case Region.LASHES:
                lashes.paint_lashes(canvas)
            case Region.UPPER_TEETH | Region.LOWER_TEETH:
                mouth.paint_teeth(canvas)
            case Region.TONGUE:
                mouth.paint_tongue(canvas)
            case Region.MOUTH_LINING:
                mouth.paint_lining(canvas, from_lip_margin(canvas))

    return paint_surface(whole, light, paint)


def _lash_roots(human: MakeHuman, shapes: Floats) -> list[Floats]:
    """Points along the upper lids, and along the lower."""
    return [
        np.concatenate([_along(lashes.lash_card(human, shapes[:1], side, upper)[0, :, 0]) for side in "lr"])
        for upper in (True, False)
    ]


def _border(patch: Patch, first: Region, second: Region) -> Floats:
    """Close-set points along the edges where two regions meet."""
    triangles = patch.triangles[patch.regions == second]
    edges = np.stack([triangles, np.roll(triangles, 1, 1)], -1).reshape(-1, 2)
    shared = np.isin(edges, patch.triangles[patch.regions == first]).all(1)
    return np.concatenate([_along(ends) for ends in patch.rest[edges[shared]]])


def _along(path: Floats) -> Floats:
    return np.linspace(path[:-1], path[1:], 12).reshape(-1, 3)
