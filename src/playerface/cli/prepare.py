"""Detect, align and store the faces of a data set, a folder of photos, or a rig's random people."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a folder; or a rig file, or `default-character`, to render faces")
    parser.add_argument("--out", type=Path, required=True, help="the store; an interrupted one is continued")
    parser.add_argument("--size", type=int, default=256, help="of the stored crops (default: %(default)s)")
    photos = parser.add_argument_group("photos")
    photos.add_argument("--layout", default="auto", help="such as celeba, people or folder (default: recognised)")
    photos.add_argument("--detector", choices=("mtcnn", "insightface"), default="mtcnn")
    photos.add_argument("--landmarks", default="shipped", help="a trained parser, or dlib's 68-point .dat file")
    photos.add_argument("--workers", type=int, help="processes (default: one per core)")
    rendered = parser.add_argument_group("rendered faces")
    rendered.add_argument("--count", type=int, default=4000, help="(default: %(default)s)")
    rendered.add_argument("--seed", type=int, default=0)


def run(arguments: argparse.Namespace) -> int:
    source = arguments.source
    if source.suffix == ".safetensors" or (str(source) == "default-character" and not source.exists()):
        from playerface.prepare.rendered import prepare_rendered
        from playerface.rig import load_rig

        rig = load_rig(source if source.suffix else None)
        prepare_rendered(rig, arguments.out, arguments.count, arguments.size, arguments.seed)
    else:
        from playerface.prepare.photos import PrepareConfig, prepare_photos

        config = PrepareConfig(arguments.size, arguments.layout, arguments.detector, arguments.landmarks)
        prepare_photos(source, arguments.out, config, arguments.workers)
    return 0
