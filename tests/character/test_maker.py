import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageEnhance

from playerface.character.fit import FitConfig, Fitter, pose_like
from playerface.character.maker import Maker, Recipe
from playerface.character.plausibility import Plausibility, neutral
from playerface.character.portrait import Shot, Studio
from playerface.character.sitting import Photographer
from playerface.errors import PhotoError
from playerface.perception.recogniser import load_recogniser
from playerface.rig import CharacterRenderer, dressed, random_faces
from playerface.rig.colours import lightness
from playerface_data.pictures import as_pixels


@pytest.fixture(scope="module")
def photographer():
    return Photographer()


@pytest.fixture(scope="module")
def maker(default_rig):
    return Maker(default_rig, None, Recipe())


def photo_of(rig, face, hairstyle=None, size=320):
    return as_pixels(CharacterRenderer(dressed(rig, hairstyle))(face, size, "portrait").image)[0]


def test_a_fit_with_no_predictor_finds_the_person_and_not_the_smile(default_rig):
    renderer, recogniser = CharacterRenderer(default_rig), load_recogniser()
    person = neutral(random_faces(default_rig, 1, torch.Generator().manual_seed(2)))
    smile = default_rig.expression_names.index("lip_corner_pull")
    posed = person._replace(expression=person.expression.index_fill(1, torch.tensor(smile), 0.9))
    posed.pose[0, 4] += 0.2
    photo, person = renderer(posed, 144), neutral(person)
    start = pose_like(renderer, default_rig.neutral()._replace(colours=person.colours), photo.landmarks)
    fitted = Fitter(renderer, recogniser, FitConfig(steps=30))(start, photo.image, photo.landmarks, [1.0])
    true, before, after = (recogniser(renderer(neutral(face), 144).image)[0] for face in (person, start, fitted))
    assert 1 - true @ after < 0.6 * (1 - true @ before)
    assert fitted.expression[0, smile] > 0.4 and abs(fitted.pose[0, 4] - 0.2) < 0.06
    assert Plausibility(default_rig).poker_face(fitted) < 0.3
    assert (fitted.identity[:, ~default_rig.free] == 0.5).all() and not fitted.identity.requires_grad


def test_a_texture_keeps_a_mole_in_place_and_drops_a_shadow(default_rig, photographer):
    face = default_rig.neutral()
    x, y = (512 * CharacterRenderer(default_rig)(face, 16, "portrait").landmarks[0, [48, 4]].mean(0)).long().tolist()
    photo = Image.fromarray(photo_of(default_rig, face, size=512))
    ImageDraw.Draw(photo).circle((x, y), 4, (90, 55, 40))
    shaded = (np.array(photo) * np.linspace(1.3, 0.4, 512)[:, None]).clip(0, 255).astype(np.uint8)
    character = Maker(default_rig, None, Recipe(texture=True))([photographer.sitting(shaded)])
    character, studio = character._replace(params=face, hairstyle=None), Studio(default_rig)
    textured, plain = (
        np.array(studio.portrait(one, Shot()), float).mean(2) for one in (character, character._replace(skin=None))
    )
    change = textured / plain
    assert change[y - 5 : y + 6, x - 5 : x + 6].min() < 0.8
    left, right = (change[y - 50 : y - 25, middle - 12 : middle + 12].mean() for middle in (x + 5, 507 - x))
    assert abs(left - right) < 0.04


@pytest.mark.parametrize(("worn", "chosen"), [("bald", {"bald"}), ("long", {"long", "waves"}), ("bob", {"bob"})])
def test_the_hairstyle_follows_the_photo(default_rig, photographer, maker, worn, chosen):
    face = default_rig.neutral()
    face.traits[0, default_rig.trait_names.index("masculinity")] = float(worn == "bald")
    face.traits[0, default_rig.trait_names.index("eye_liner")] = float(worn != "bald")
    assert maker([photographer.sitting(photo_of(default_rig, face, worn))]).hairstyle in chosen


def test_dim_light_hardly_darkens_pale_skin(shared, photographer, maker):
    photo = Image.open(shared / "data/sfhq/sfhq/ethnicity_r0c9.jpg")
    lights = (np.array(ImageEnhance.Brightness(photo).enhance(factor)) for factor in (1, 0.65))
    bright, dim = (lightness(maker([photographer.sitting(light)]).params.colours[0, 0]) for light in lights)
    assert dim > 0.82 * bright


def test_closed_eyes_a_tiny_face_and_a_profile_get_warnings(default_rig, photographer):
    def warnings(size=320, **changes):
        face = default_rig.neutral()
        face.expression[0, 0], face.pose[0, 4] = changes.get("blink", 0), changes.get("turn", 0)
        return " ".join(photographer.sitting(photo_of(default_rig, face, size=size)).warnings)

    assert warnings() == ""
    assert "closed" in warnings(blink=1) and "tiny" in warnings(size=80) and "profile" in warnings(turn=0.75)


def test_faces_are_numbered_from_the_left(portraits, photographer):
    group = Image.new("RGB", (640, 256), "grey")
    for picture, side, left in zip(portraits[0], (160, 256, 200), (0, 170, 430), strict=False):
        group.paste(picture.resize((side, side)), (left, 0))
    largest, *numbered = (photographer.sitting(np.array(group), number) for number in (None, 1, 2, 3))
    assert "3 faces" in largest.warnings[0] and "number 2" in largest.warnings[0]
    assert largest.digest == numbered[1].digest and len({one.digest for one in numbered}) == 3
    centres = [np.linalg.solve(one.face.to_frame[:, :2], 0.5 - one.face.to_frame[:, 2])[0] for one in numbered]
    assert centres == pytest.approx([80, 298, 530], abs=10)
    with pytest.raises(PhotoError, match="no face 4: 3 found"):
        photographer.sitting(np.array(group), 4)
