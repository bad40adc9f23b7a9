"""Write the predictor as ONNX, and check it against PyTorch."""

import argparse
from pathlib import Path

from playerface.cli.create import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="an .onnx file")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from playerface.character.export import export_predictor

    difference = export_predictor(arguments.out, arguments.model, arguments.rig)
    print(f"{arguments.out}: differs from PyTorch by at most {difference:.1e} on test faces")
    return 0
