"""Write the predictor as ONNX, or the rig as a neutral GLB to which a game can apply any character file."""

import argparse
from pathlib import Path

from playerface.cli.create import add_model_arguments
from playerface.errors import PlayerfaceError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="an .onnx file or a .glb file")
    parser.add_argument("--character", type=Path, help="for a GLB: write this character file, not the neutral rig")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out
    match out.suffix.lower():
        case ".onnx" if arguments.character:
            raise PlayerfaceError(f"{out}: --character needs a name that ends in .glb")
        case ".glb" if arguments.model:
            raise PlayerfaceError(f"{out}: --model needs a name that ends in .onnx")
        case ".onnx":
            _export_predictor(out, arguments.model, arguments.rig)
        case ".glb":
            _export_rig(out, arguments.character, arguments.rig)
        case _:
            raise PlayerfaceError(f"{out}: the name must end in .onnx or .glb")
    return 0


def _export_predictor(out: Path, model: Path | None, rig_file: Path | None) -> None:
    from playerface.character.export import export_predictor

    print(f"{out}: differs from PyTorch by at most {export_predictor(out, model, rig_file):.1e} on test faces")


def _export_rig(out: Path, character_file: Path | None, rig_file: Path | None) -> None:
    from playerface.character.file import read_character
    from playerface.rig import dressed, load_rig, write_glb
    from playerface.rig.kit import write_kit

    rig = load_rig(rig_file)
    if character_file is None:
        print(*write_kit(rig, out), sep="\n")
        return
    character = read_character(character_file, rig)
    write_glb(dressed(rig, character.hairstyle, character.skin), character.params, out)
    print(out)
