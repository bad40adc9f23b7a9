"""Open the character editor: a page served to this computer alone."""

import argparse
from pathlib import Path

from playerface.cli.create import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("start", nargs="?", type=Path, metavar="PHOTO|CHARACTER.json", help="what to begin with")
    add_model_arguments(parser)
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> int:
    from playerface.editor.server import edit

    edit(arguments.start, arguments.model, arguments.rig, arguments.port, not arguments.no_browser)
    return 0
