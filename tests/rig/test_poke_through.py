"""What shows through the skin at the ends of the sliders, counted in pixels of about 0.7 mm."""

import numpy as np
import pytest
import torch
from scipy.ndimage import label

from playerface.rig import FaceParams
from playerface.rig.mesh import Piece
from playerface.rigging.sweeps import expression_ends, slider_ends
from playerface_render import Rasteriser, Topology

PARTS_THE_LIPS = {"jaw_open", "upper_lip_raise", "lower_lip_down"}


def pieces_seen(renderer, params, turn):
    mesh, camera = renderer.rig.mesh, renderer.views["aligned"].camera
    topology = Topology(mesh.triangles[mesh.pieces[mesh.triangles[:, 0]] != Piece.LASHES])
    params = params._replace(pose=torch.tensor([0, 0, 1, 0, turn, 0.0]).expand_as(params.pose))
    pictures = []
    for batch in zip(*(values.split(32) for values in params), strict=True):
        clip = camera.to_clip(renderer.rig.vertices(FaceParams(*batch)))
        triangle = Rasteriser().rasterise(clip, topology, 256).triangle_ids
        pictures.append(mesh.pieces[topology.triangles[:, 0]][triangle] * (triangle >= 0))
    return torch.cat(pictures).numpy()


def teeth_pixels(picture):
    return np.isin(picture, (Piece.TEETH, Piece.TONGUE)).sum()


def eye_patches(picture):
    return label(picture == Piece.EYE, np.ones((3, 3)))[1]


@pytest.mark.parametrize("turn", [0, 0.35])
def test_no_slider_shows_teeth_or_more_than_two_eyes(character_renderer, turn):
    params, names = slider_ends(character_renderer.rig)
    seen = zip(names, pieces_seen(character_renderer, params, turn), strict=True)
    assert [name for name, picture in seen if teeth_pixels(picture) or eye_patches(picture) != 2] == []


def test_eyes_shut_at_the_end_of_every_slider(character_renderer):
    params, names = slider_ends(character_renderer.rig)
    params.expression[:, character_renderer.rig.expression_names.index("eye_close")] = 1
    seen = zip(names, pieces_seen(character_renderer, params, 0), strict=True)
    assert [name for name, picture in seen if (picture == Piece.EYE).sum() > 2] == []


@pytest.mark.parametrize("turn", [0, 0.35])
def test_only_expressions_that_part_the_lips_show_teeth(character_renderer, turn):
    params, names = expression_ends(character_renderer.rig)
    seen = dict(zip(names, pieces_seen(character_renderer, params, turn), strict=True))
    assert {name for name, picture in seen.items() if teeth_pixels(picture) > 8} == PARTS_THE_LIPS
    assert {name for name, picture in seen.items() if eye_patches(picture) != 2} == {"eye_close"}


def test_no_slider_folds_a_triangle_over(default_rig):
    def areas(vertices):
        first, second, third = vertices[default_rig.mesh.triangles.long()].unbind(1)
        return torch.linalg.cross(second - first, third - first)

    params, names = slider_ends(default_rig)
    at_rest = areas(default_rig.mesh.rest)
    faces = zip(names, default_rig.vertices(params), strict=True)
    assert [name for name, vertices in faces if (areas(vertices) * at_rest).sum(-1).min() < 0] == []
