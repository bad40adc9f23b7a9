import numpy as np
import pytest
from PIL import Image

from playerface_data.errors import DataError
from playerface_data.parts import UNLABELLED, Part
from playerface_data.sources import read_source
from playerface_data.store import UNKNOWN, Split


def lay_out(root, files):
    """Text for listings, an array for masks, None for photos."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            Image.fromarray(np.zeros((2, 2), np.uint8) if content is None else np.uint8(content)).save(path)
    return read_source(root)


def facts(photos):
    return [(photo.path.name, photo.person, photo.split, photo.smiling, photo.mouth_open) for photo in photos]


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("\n", " \n\n")])
def test_official_celeba(tmp_path, start, end):
    listings = {
        "Anno/list_attr_celeba.txt": ["2", "Mouth_Slightly_Open Pale Smiling", "000001.jpg  1 1 -1",
                                      "000002.jpg -1 1  1"],
        "Anno/identity_CelebA.txt": ["000001.jpg 7", "000002.jpg 8", "190000.jpg 9"],
        "Eval/list_eval_partition.txt": ["000001.jpg 0", "000002.jpg 1"],
    }  # fmt: skip
    pictures = {f"Img/img_align_celeba/{number:06}.jpg": None for number in (1, 2, 190_000)}
    layout, photos = lay_out(tmp_path, pictures | {name: start + end.join(rows) for name, rows in listings.items()})
    assert layout == "celeba"
    assert facts(photos) == [
        ("000001.jpg", "7", Split.TRAIN, 0, 1),
        ("000002.jpg", "8", Split.VALIDATION, 1, 0),
        ("190000.jpg", "9", Split.TEST, UNKNOWN, UNKNOWN),
    ]


@pytest.mark.parametrize("comma", [",", ";", '","'])
def test_kaggle_celeba(tmp_path, comma):
    quote = '"' * ('"' in comma)
    rows = [["image_id", "Mouth_Slightly_Open", "Smiling"], ["000001.jpg", "-1", "1"]]
    files = {
        "img_align_celeba/img_align_celeba/000001.jpg": None,
        "list_attr_celeba.csv": "\n".join(quote + comma.join(row) + quote for row in rows),
        "list_eval_partition.csv": "image_id,partition\n000001.jpg,2\n",
    }
    assert facts(lay_out(tmp_path, files)[1]) == [("000001.jpg", None, Split.TEST, 1, 0)]


@pytest.mark.parametrize("content", ["<html>Quota exceeded</html>", "000001.jpg", "000001.jpg train", ""])
def test_a_bad_listing_is_named(tmp_path, content):
    with pytest.raises(DataError, match="list_eval_partition"):
        lay_out(tmp_path, {"img_align_celeba/000001.jpg": None, "list_eval_partition.txt": content})


def test_celebamask_hq_merges_parts_in_order_and_follows_celeba_splits(tmp_path):
    files = {
        "CelebAMask-HQ/CelebA-HQ-img/3.jpg": None,
        "CelebAMask-HQ/CelebAMask-HQ-mask-anno/0/00003_skin.png": [[255, 255], [255, 0]],
        "CelebAMask-HQ/CelebAMask-HQ-mask-anno/0/00003_hair.png": [[255, 0], [0, 0]],
        "CelebAMask-HQ/CelebA-HQ-to-CelebA-mapping.txt": "idx orig_idx orig_file\n3 169999 170000.jpg\n",
    }
    layout, (photo,) = lay_out(tmp_path, files)
    assert (layout, photo.split) == ("celeba-hq", Split.VALIDATION)
    assert photo.read_parts().tolist() == [[Part.HAIR, Part.SKIN], [Part.SKIN, Part.BACKGROUND]]


def test_merged_masks(tmp_path):
    layout, (photo,) = lay_out(tmp_path, {"test/images/a.jpg": None, "test/masks/a.png": [[2, 13], [15, 11]]})
    assert (layout, photo.split) == ("celebamask-merged", Split.TEST)
    assert photo.read_parts().tolist() == [[Part.NOSE, Part.HAIR], [UNLABELLED, Part.UPPER_LIP]]


def test_helen_takes_the_strongest_soft_mask(tmp_path):
    masks = {f"labels/12_1/12_1_lbl{index:02}.png": [[10, 10]] for index in range(11)}
    masks |= {"labels/12_1/12_1_lbl06.png": [[200, 0]], "labels/12_1/12_1_lbl10.png": [[40, 90]]}
    layout, (photo,) = lay_out(tmp_path, {"images/12_1.jpg": None, "testing.txt": "0 , 12_1\n", **masks})
    assert (layout, photo.split) == ("helen", Split.TEST)
    assert photo.read_parts().tolist() == [[Part.NOSE, Part.HAIR]]


def test_game_renders_bring_their_own_labels(tmp_path):
    files = {}
    for name in ("knight/a", "queen/a"):
        files |= {f"{name}.png": None, f"{name}_parts.png": [[Part.EAR]], f"{name}_landmarks.txt": "1.5 2\n" * 68}
    layout, photos = lay_out(tmp_path, files)
    assert (layout, [photo.person for photo in photos]) == ("game", ["knight", "queen"])
    assert photos[1].read_landmarks().tolist() == [[1.5, 2]] * 68
    assert photos[1].read_parts().tolist() == [[Part.EAR]]


@pytest.mark.parametrize(
    ("names", "layout", "people", "last_split"),
    [
        (["images1024x1024/00000/00001.png", "images1024x1024/60000/60001.png"], "ffhq", 0, Split.VALIDATION),
        (["00001.png", "00002.png"], "ffhq", 0, None),
        (["celeba_hq_256/00000.jpg"], "celeba-hq", 0, None),
        (["train/female/000001.jpg", "val/male/000002.jpg"], "celeba-hq", 0, Split.VALIDATION),
        (["train/n000002/0001_01.jpg", "val/n000001/0001_01.jpg"], "vggface2", 2, Split.VALIDATION),
        ([f"player {number}/a.JPG" for number in range(10)], "people", 10, None),
        (["holiday/a.jpg", "работа/b c.webp"], "folder", 0, None),
    ],
)
def test_layouts_are_told_apart(tmp_path, names, layout, people, last_split):
    found, photos = lay_out(tmp_path, dict.fromkeys([*names, ".hidden/x.jpg", "._a.jpg"]))
    assert (found, len(photos), photos[-1].split) == (layout, len(names), last_split)
    assert len({photo.person for photo in photos if photo.person}) == people


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(DataError, match="no pictures"):
        read_source(tmp_path)
