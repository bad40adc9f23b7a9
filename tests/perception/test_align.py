import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from playerface.errors import PhotoError, PlayerfaceError
from playerface.perception import detect
from playerface.perception.align import Aligner, crop, fit_to_template, transform
from playerface.perception.landmarkers import load_landmarker
from playerface.perception.photo import read_photo
from playerface_data.landmarks import TEMPLATE


@pytest.fixture(scope="module")
def aligner():
    return Aligner(detect.MtcnnDetector(), load_landmarker("shipped"))


@pytest.mark.parametrize("seed", range(8))
def test_a_point_lands_on_the_template_at_any_scale_and_angle(seed):
    random = np.random.default_rng(seed)
    placed = ((TEMPLATE - 0.5) @ (1, 1j)) * random.uniform(100, 700) * np.exp(1j * random.uniform(-3, 3)) + 400 + 300j
    points = np.stack([placed.real, placed.imag], 1)
    x, y = np.meshgrid(np.arange(801) + 0.5 - points[2, 0], np.arange(603) + 0.5 - points[2, 1])
    photo = np.uint8(255 * np.exp(-(x**2 + y**2) / 100))[..., None].repeat(3, 2)
    to_frame = fit_to_template(points)
    np.testing.assert_allclose(transform(points, to_frame), TEMPLATE, atol=1e-5)
    weights = crop(photo, to_frame, 128)[..., 0].ravel()
    centre = np.average(np.indices((128, 128))[::-1].reshape(2, -1), 1, weights) + 0.5
    np.testing.assert_allclose(centre, TEMPLATE[2] * 128, atol=0.1)


def test_landmarks_are_found_on_large_small_and_tight_faces(aligner, portraits):
    picture, points = portraits[0][0], portraits[1][0]
    wide = Image.new("RGB", (2000, 1300), "grey")
    wide.paste(picture, (1500, 200))
    left, top = points.min(0).astype(int) - 8
    tight = picture.crop((left, top, *(points.max(0).astype(int) + 4)))
    pictures = [picture, wide, tight, Image.new("RGB", (5, 300))]
    *faces, nothing = aligner([np.asarray(one) for one in pictures], 128)
    for face, shift in zip(faces, [(0, 0), (1500, 200), (-left, -top)], strict=True):
        assert np.linalg.norm(face.landmarks - transform(points + shift, face.to_frame), axis=1).mean() < 0.015
    assert isinstance(nothing, PhotoError)


@pytest.mark.parametrize("name", ["turned.jpg", "deep.png", "print.jpg", "phone.heic"])
def test_photos_are_read_upright_and_in_rgb(tmp_path, portraits, name):
    picture, exif = portraits[0][0].convert("L").convert("RGB"), Image.Exif()
    saved = {"print.jpg": picture.convert("CMYK"), "deep.png": Image.fromarray(np.uint16(picture)[..., 0] * 257)}
    if name == "turned.jpg":
        saved[name], exif[0x0112] = picture.transpose(Image.Transpose.ROTATE_90), 6
    saved.get(name, picture).save(tmp_path / name, exif=exif.tobytes())
    assert np.abs(read_photo(tmp_path / name) - np.int16(picture)).mean() < 3


def test_the_insightface_detector_is_given_bgr_and_its_absence_is_explained(monkeypatch):
    def find(bgr, **_):
        return None, np.zeros((int(bgr[0, 0, 2] > 0), 5, 2))

    zoo = SimpleNamespace(get_model=lambda _: SimpleNamespace(prepare=lambda **_: None, detect=find))
    monkeypatch.setitem(sys.modules, "insightface.model_zoo", zoo)
    monkeypatch.setattr(detect, "locate", str)
    red, blue = detect.InsightfaceDetector()([np.uint8([[[255, 0, 0]]]), np.uint8([[[0, 0, 255]]])])
    assert red.shape == (5, 2) and blue is None
    monkeypatch.setitem(sys.modules, "insightface.model_zoo", None)
    with pytest.raises(PlayerfaceError, match="`insightface` extra"):
        detect.InsightfaceDetector()
