"""Draw a character file, from any side and with any expression."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("character", type=Path, help="a JSON file from `playerface create`")
    parser.add_argument("--out", type=Path, required=True, help="a picture")
    parser.add_argument("--rig", type=Path, help="the character's rig, if not the default")
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--yaw", type=float, default=0.0, help="degrees towards the picture's right")
    parser.add_argument("--pitch", type=float, default=0.0, help="degrees downwards")
    parser.add_argument(
        "--expression", type=name_and_amount, action="append", default=[], metavar="NAME=AMOUNT",
        help="such as lip_corner_pull=0.8; may be repeated",
    )  # fmt: skip


def name_and_amount(text: str) -> tuple[str, float]:
    name, amount = text.split("=")
    return name, float(amount)


def run(arguments: argparse.Namespace) -> int:
    from playerface.character.portrait import Shot, render_character

    shot = Shot(arguments.size, arguments.yaw, arguments.pitch, dict(arguments.expression))
    render_character(arguments.character, arguments.out, arguments.rig, shot)
    return 0
