import importlib.util
import io
import json
import pickle

import pytest
import torch
from PIL import Image

from playerface.character.plausibility import neutral
from playerface.cli.main import main
from playerface.evaluation.likeness import RankOne
from playerface.evaluation.neutrality import Neutrality
from playerface.evaluation.verification import TenFoldAccuracy
from playerface.rig import CharacterRenderer, random_faces
from playerface_data.pictures import as_pixels


def test_each_fold_is_scored_with_the_other_folds_threshold():
    angles = torch.tensor([0.1, 1.0]).repeat(10)
    angles[:2] += 1.5  # this fold could be told apart, but only by a threshold of its own
    vectors = torch.stack([torch.tensor([1.0, 0]).expand(20, 2), torch.stack([angles.cos(), angles.sin()], 1)], 1)
    assert TenFoldAccuracy()(vectors, torch.tensor([True, False]).repeat(10)) == pytest.approx(0.95)


def test_pca_removes_what_all_faces_share():
    people = torch.randn(200, 2, 16, generator=torch.Generator().manual_seed(0))
    same = torch.tensor([True, False]).repeat(100)
    people[same, 1] = people[same, 0]
    assert TenFoldAccuracy()(people + 1000, same) < 0.6 < 0.98 < TenFoldAccuracy(pca=8)(people + 1000, same)


def test_a_face_that_the_judge_cannot_find_is_a_miss():
    pictures = torch.tensor([[torch.nan] * 3, [0.1, 0.9, 0], [0.9, 0, 0.8]])
    assert RankOne(torch.eye(3))(pictures, torch.arange(3)) == pytest.approx(1 / 3)


def test_neutrality_ranks_smiles_by_the_photos():
    calm, smiles = torch.eye(20), torch.arange(20.0)
    widths = torch.stack([50 + (smiles >= 10) * 2.0, torch.full((20,), 50.0)], 1)
    scores = Neutrality()(torch.stack([calm + 0.1, calm], 1), widths, torch.stack([smiles, 0 * smiles], 1))
    assert [*map(float, scores.values())] == pytest.approx([0.1 * 10**0.5, 1, 2])


def evaluate(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def photos(default_rig):
    """Of five people: smiling, and calm."""
    calm = neutral(random_faces(default_rig, 5, torch.Generator().manual_seed(7)))
    smile = torch.tensor(default_rig.expression_names.index("lip_corner_pull"))
    smiling, renderer = (
        calm._replace(expression=calm.expression.index_fill(1, smile, 0.9)),
        CharacterRenderer(default_rig),
    )
    return [[*map(Image.fromarray, as_pixels(renderer(faces, 224).image))] for faces in (smiling, calm)]


def test_the_starters_sliders_verify_people_in_crops_and_whole_photos(photos, tmp_path, capsys):
    def encoded(picture):
        picture.save(file := io.BytesIO(), "png")
        return file.getvalue()

    smiling = [encoded(picture.resize((144, 144)).crop((16, 16, 128, 128))) for picture in photos[0]]
    pairs = [(smiling[one], encoded(photos[1][(one + apart) % 5])) for one in range(5) for apart in (0, 1, 0, 2)]
    (tmp_path / "own.bin").write_bytes(pickle.dumps(([side for pair in pairs for side in pair], [True, False] * 10)))
    scores = evaluate(capsys, "verification", tmp_path)["own"]
    assert scores["sliders"] >= 0.85 and {"sliders_with_pca", "untrained_translator", "raw_pixels"} < set(scores)


needs_dlib = pytest.mark.skipif(not importlib.util.find_spec("face_recognition_models"), reason="needs the judge extra")


@pytest.mark.parametrize("judge", ["shipped", pytest.param("dlib", marks=needs_dlib)])
def test_the_starter_beats_each_baseline(photos, tmp_path, capsys, judge):
    for folder, pictures in zip(("smiling_front", "neutral_front"), photos, strict=True):
        (tmp_path / folder).mkdir()
        for person, picture in enumerate(pictures):
            picture.save(tmp_path / folder / f"00{person + 1}_{folder}.png")
    (tmp_path / "people.csv").write_text("id;team\r\n1;a\r\n2;a\r\n3;b\r\n4;b\r\n5;b\r\n", encoding="utf-8-sig")
    measures = ["likeness"] if judge == "dlib" else ["likeness", "neutrality", "landmarks"]
    scores = evaluate(capsys, "characters", tmp_path, "--judge", judge, "--measures", *measures)
    likeness = scores["likeness"]
    assert likeness["rank_1"] >= 0.8 > likeness["rank_1_by_chance"]
    assert likeness["rank_1"] == pytest.approx(
        0.4 * likeness["rank_1 for team=a (2)"] + 0.6 * likeness["rank_1 for team=b (3)"]
    )
    if judge == "shipped":
        assert (
            abs(scores["neutrality"]["mouth_width_added_mm"])
            < scores["neutrality"]["mouth_width_added_mm_in_photos"] / 3
        )
        assert scores["landmarks"]["landmark_error"] < 0.05
