"""Turn photos into neutral characters: STEM.json, STEM.png and STEM.glb for each."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from playerface.errors import PhotoError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="photo")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    parser.add_argument("--model", type=Path, help="a training run's model.safetensors (default: the shipped starter)")
    parser.add_argument("--rig", type=Path, help="the rig that the model was trained on, if not the default character")


def run(arguments: argparse.Namespace) -> int:
    from playerface.character.create import create_characters

    failed = False
    results = create_characters(arguments.photos, arguments.out, arguments.model, arguments.rig)
    for photo, result in tqdm(results, total=len(arguments.photos), unit="photo", disable=None):
        if isinstance(result, PhotoError):
            failed = True
            tqdm.write(f"playerface: {photo}: {result}", sys.stderr)
        else:
            tqdm.write(f"{photo} -> {result.json}")
    return int(failed)
