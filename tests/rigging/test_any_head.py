"""Rigging a head that has nothing of MakeHuman's: an egg with a nose and two eyes, twice life size, on a tall body."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial import ConvexHull

from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, load_rig, random_faces, save_rig
from playerface.rig.mesh import Piece
from playerface.rig.surface import painted_surface
from playerface.rigging.autorig import rig_head
from playerface.rigging.expressions import JAW_OPEN
from playerface.rigging.head import Head
from playerface.rigging.landmark_search import find_landmarks
from playerface.rigging.sweeps import draw_sweeps
from playerface_data.landmarks import EYES_NOSE_MOUTH, TEMPLATE, five_points
from playerface_data.parts import Part

SCALE, PLACE = 2.0, np.array([0, 3.2, 0.1])


def ball(count, centre, radii):
    points = np.random.default_rng(0).normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    triangles = ConvexHull(points).simplices
    inside_out = np.linalg.det(points[triangles]) < 0
    triangles[inside_out] = triangles[inside_out, ::-1]
    return points * radii + centre, triangles


@pytest.fixture(scope="module")
def egg():
    skin, skin_triangles = ball(3000, (0, -0.005, -0.06), (0.078, 0.11, 0.085))
    skin[:, 2] += 0.02 * np.exp(-np.square((skin - (0, -0.035, 0.022)) / 0.016).sum(1))
    (right, eye_triangles), (left, _) = (ball(100, (x, 0, 0.008), 0.012) for x in (-0.031, 0.031))
    vertices = np.r_[skin, right, left]
    expressions = np.zeros((22, len(vertices), 3))
    expressions[JAW_OPEN, vertices[:, 1] < -0.066, 1] = -0.02 * SCALE
    return Head(
        vertices * SCALE + PLACE,
        np.r_[skin_triangles, eye_triangles + 3000, eye_triangles + 3100],
        np.repeat([Piece.SKIN, Piece.EYE], [3000, 200]),
        expressions,
        np.zeros((0, len(vertices), 3)),
    )


@pytest.fixture(scope="module")
def one_colour(egg):
    layers = np.tile([1.0, 0, 0, 0, 0, 0, 1, 1, 1], (16, 16, 1))
    uv_triangles = torch.zeros(egg.triangles.shape, dtype=torch.int32)
    return painted_surface(torch.full((1, 2), 0.5), uv_triangles, layers, np.full((16, 16), Part.SKIN, np.uint8))


@pytest.fixture(scope="module")
def egg_landmarks(default_rig):
    points = default_rig.anchors.points(default_rig.mesh.rest[default_rig.anchors.vertices])
    return points[:68, :2].numpy() * SCALE + PLACE[:2]


@pytest.fixture(scope="module")
def egg_rig(egg, egg_landmarks, one_colour, tmp_path_factory):
    path = tmp_path_factory.mktemp("rigs") / "egg"
    save_rig(rig_head("egg", egg, egg_landmarks, one_colour, []), path)
    return load_rig(path)


def test_it_gets_the_same_sliders_and_keeps_its_shape(egg_rig, egg, default_rig):
    assert egg_rig.free.equal(default_rig.free)
    np.testing.assert_allclose(egg_rig.vertices(egg_rig.neutral(1))[0], egg.vertices, atol=1e-5)


@pytest.mark.parametrize(
    ("slider", "moves", "axis", "stays"),
    [("nose_tip.tz", 30, 2, 8), ("jaw.ty", 8, 1, 27), ("mouth_corner.tx", 54, 0, 45), ("eyebrow_body.ty", 24, 1, 57)],
)
def test_a_slider_moves_its_own_feature_in_proportion(egg_rig, default_rig, slider, moves, axis, stays):
    def shifts(rig):
        params = rig.neutral(2)
        params.identity[1, rig.slider_names.index(slider)] = 1
        before, after = rig.anchors.points(rig.vertices(params, subset=rig.anchors.vertices))
        return (after - before).numpy()

    assert shifts(egg_rig)[moves, axis] == pytest.approx(SCALE * shifts(default_rig)[moves, axis], rel=0.3)
    assert np.linalg.norm(shifts(egg_rig)[stays]) < 2e-4


def test_it_renders_aligned_in_its_skin_colour(egg_rig):
    faces = random_faces(egg_rig, 2, torch.Generator().manual_seed(0))
    drawn = CharacterRenderer(egg_rig)(egg_rig.neutral(2)._replace(colours=faces.colours), 64)
    assert np.abs(five_points(drawn.landmarks.numpy()) - TEMPLATE).max() < 0.02
    assert (drawn.landmarks[:, EYES_NOSE_MOUTH].std(1) > 0.05).all()
    torch.testing.assert_close(
        drawn.image[..., drawn.alpha[0, 0] == 1].mean(-1), faces.colours[:, 0], atol=0.03, rtol=0
    )


def test_its_sweeps_cover_every_slider_twice_from_two_sides(egg_rig, tmp_path):
    paths = draw_sweeps(egg_rig, tmp_path, size=16)
    assert sorted(paths) == sorted(tmp_path.iterdir())
    assert sum(path.name.startswith("sliders") for path in paths) == np.ceil(208 * 2 * 2 / 96)


def test_mirrored_landmarks_are_refused(egg, egg_landmarks, one_colour):
    with pytest.raises(PlayerfaceError, match="mirrored"):
        rig_head("egg", egg, egg_landmarks * (-1, 1), one_colour, [])


def test_a_head_with_no_face_or_no_eyes_is_refused(egg, one_colour):
    with pytest.raises(PlayerfaceError, match="no face"):
        find_landmarks(egg, one_colour, lambda picture: None)
    with pytest.raises(PlayerfaceError, match="marked as an eye"):
        find_landmarks(replace(egg, pieces=0 * egg.pieces), one_colour, lambda picture: None)
