import numpy as np
import pytest
import torch

from playerface.rig import CharacterRenderer, dressed, load_rig, random_faces, save_rig
from playerface.rig.hair import grid_triangles
from playerface.rig.mesh import Piece
from playerface.rig.params import HAIR
from playerface.rigging.default.hairstyles import HAIRSTYLE_NAMES
from playerface_data.parts import Part

_SIZE = 96
_EYES_AND_MOUTH = torch.tensor([Part.RIGHT_EYE, Part.LEFT_EYE, Part.UPPER_LIP, Part.LOWER_LIP, Part.NOSE])
_BROWS = torch.tensor([Part.RIGHT_BROW, Part.LEFT_BROW])
_BROWN_BLOND_BLACK = torch.tensor([(0.27, 0.18, 0.12), (0.68, 0.54, 0.36), (0.07, 0.06, 0.06)])


@pytest.fixture(scope="module", params=HAIRSTYLE_NAMES[1:])
def style(request):
    return request.param


@pytest.fixture(scope="module")
def worn(default_rig, style):
    return CharacterRenderer(dressed(default_rig, style))


def _people(rig, yaw=0.0):
    people = random_faces(rig, 6, torch.Generator().manual_seed(3))
    people.pose[:], people.expression[:] = 0, 0
    people.pose[:, 4] = yaw / 90
    return people


@torch.no_grad()
def _parts(renderer, faces, view="aligned"):
    return renderer(faces, _SIZE, view, parts=True).parts


@torch.no_grad()
def _hair_colours(renderer):
    faces = renderer.rig.neutral(len(_BROWN_BLOND_BLACK))
    faces.colours[:, HAIR] = _BROWN_BLOND_BLACK
    drawn = renderer(faces, _SIZE, "portrait", parts=True)
    hair = (drawn.parts == Part.HAIR)[:, None] & (drawn.alpha > 0.99)
    return (drawn.image * hair).sum((2, 3)) / hair.sum((2, 3))


def test_the_rig_ships_every_style_in_little_room(default_rig):
    assert default_rig.hairstyle_names == HAIRSTYLE_NAMES
    assert sum(tensor.nbytes for tensor in default_rig.hairstyles.buffers()) < 1.6e6


def test_the_first_style_is_the_head_itself(default_rig):
    swept = dressed(default_rig, "swept")
    assert swept.mesh is default_rig.mesh and swept.surface is default_rig.surface


def test_grids_are_numbered_one_after_another():
    assert grid_triangles([]).shape == (0, 3)
    assert grid_triangles([[1, 2, 2], [1, 2, 2]]).tolist() == [[0, 1, 3], [0, 3, 2], [4, 5, 7], [4, 7, 6]]


def test_dressing_leaves_the_rig_as_it_was(default_rig):
    rest, texels = default_rig.mesh.rest.clone(), default_rig.surface.texels.copy()
    dressed(default_rig, "long")
    assert default_rig.mesh.rest.equal(rest) and np.array_equal(default_rig.surface.texels, texels)


def test_a_style_survives_saving(default_rig, tmp_path):
    save_rig(default_rig, tmp_path / "rig")
    before, after = (dressed(rig, "bun") for rig in (default_rig, load_rig(tmp_path / "rig")))
    assert before.mesh.rest.equal(after.mesh.rest) and np.array_equal(before.surface.texels, after.surface.texels)


def test_locks_are_hair_that_ignores_expressions(default_rig, worn):
    mesh, surface = worn.rig.mesh, worn.rig.surface
    vertices, triangles = len(default_rig.mesh.rest), len(default_rig.mesh.triangles)
    assert len(mesh.triangles) - triangles <= 14_000
    assert (mesh.pieces[vertices:] == Piece.HAIR).all() and not mesh.blendshapes[:, vertices:].any()
    columns, rows = (surface.uv[surface.uv_triangles[triangles:].flatten()] * len(surface.label_texels)).long().T
    assert (surface.labels()[rows, columns] == Part.HAIR).all()


def test_the_face_stays_visible_and_in_place(character_renderer, worn):
    people = _people(worn.rig)
    before, after = _parts(character_renderer, people), _parts(worn, people)
    features, brows = torch.isin(before, _EYES_AND_MOUTH), torch.isin(before, _BROWS)
    assert after[features].equal(before[features])
    assert (after[brows] == before[brows]).float().mean() > 0.95
    # The ends of the jaw's line lie on the sideburns.
    assert (worn.landmarks(people) - character_renderer.landmarks(people)).abs().max() < 0.01


def test_the_hair_has_the_characters_colour(character_renderer, style, worn):
    if style == "bald":
        assert not any((_parts(worn, _people(worn.rig, yaw), "portrait") == Part.HAIR).any() for yaw in (0, 90, 180))
        return
    # Skin shows through clipped hair.
    tolerance = 0.08 if style in ("buzz", "receding") else 0.04
    assert torch.allclose(_hair_colours(worn), _hair_colours(character_renderer), atol=tolerance)


@pytest.mark.parametrize("name", ["bob", "long", "waves"])
def test_no_ear_or_scalp_shows_through_hanging_hair(default_rig, name):
    renderer = CharacterRenderer(dressed(default_rig, name))
    side, back = (_parts(renderer, _people(default_rig, yaw), "portrait") for yaw in (90, 180))
    assert not (side == Part.EAR).any()
    assert back[:, : _SIZE * 2 // 3].unique().tolist() == [Part.BACKGROUND, Part.HAIR]
