"""Turn photos into neutral characters: STEM.json, STEM.png and STEM.glb for each."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from playerface.errors import PhotoError

if TYPE_CHECKING:
    from playerface.character.create import Creator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="photo", help="or a folder, for a contact sheet too")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    add_recipe_arguments(parser)
    parser.add_argument("--same-person", action="store_true", help="make one character from all the photos")
    parser.add_argument("--face", type=int, metavar="N", help="which face, from 1 at the left (default: the largest)")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a training run's model.safetensors (default: the shipped starter)")
    parser.add_argument("--rig", type=Path, help="the rig that the model was trained on, if not the default character")


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--fit", action="store_true", help="refine against the photo; `--model none` needs no model")
    parser.add_argument("--recogniser", help="for --fit: a name, an ONNX file or a bundle (default: the model's own)")
    parser.add_argument("--texture", action="store_true", help="give the character the photo's own skin")
    parser.add_argument("--hairstyle", help="such as bob or bald (default: the nearest to the photo's)")


def creator_for(arguments: argparse.Namespace) -> "Creator":
    from playerface.character.create import Creator
    from playerface.character.maker import Recipe

    recipe = Recipe(arguments.fit, arguments.texture, arguments.recogniser, arguments.hairstyle)
    return Creator(arguments.model, arguments.rig, recipe)


def run(arguments: argparse.Namespace) -> int:
    from playerface.character.album import ContactSheets, photos_in
    from playerface.character.create import create_characters

    photos = [photo for given in arguments.photos for photo in (photos_in(given) if given.is_dir() else [given])]
    sheets = ContactSheets(arguments.out) if any(given.is_dir() for given in arguments.photos) else None
    results = create_characters(photos, arguments.out, creator_for(arguments), arguments.face, arguments.same_person)
    failed = False
    for photo, result in tqdm(results, total=len(photos), unit="photo", disable=None):
        if isinstance(result, PhotoError):
            failed = True
            tqdm.write(f"playerface: {photo}: {result}", sys.stderr)
            continue
        sitting, files = result
        tqdm.write(f"{photo} -> {files.json}")
        if sheets:
            sheets.add(sitting, files.png)
    if sheets:
        sheets.flush()
        print(*sheets.written, sep="\n")
    return int(failed)
