"""Make a rig from your own character, or check one."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    importing = actions.add_parser("import", help="a glTF, GLB or VRM file becomes a rig")
    importing.add_argument("model", type=Path)
    importing.add_argument("--out", type=Path, required=True, metavar="RIG", help="such as hero.safetensors")
    importing.add_argument(
        "--sliders", type=Path, metavar="YAML", help="the slider file (default: RIG.sliders.yaml, written if missing)"
    )
    importing.add_argument(
        "--auto", action="store_true", help="add the paper's 29 bones even if the face has bones or morphs of its own"
    )
    checking = actions.add_parser("check", help="report a rig's faults, and draw its sliders and expressions")
    checking.add_argument("rig", type=Path)
    checking.add_argument("--out", type=Path, metavar="FOLDER", help="for the pictures (default: RIG.check)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.action == "import":
        from playerface.rigging.studio import import_rig

        print(*import_rig(arguments.model, arguments.out, arguments.sliders, arguments.auto), sep="\n")
        return 0

    from playerface.rig import load_rig
    from playerface.rigging.faults import find_faults
    from playerface.rigging.sweeps import draw_sweeps

    rig = load_rig(arguments.rig)
    faults = find_faults(rig)
    print(f"{arguments.rig}: {int(rig.free.sum())} sliders, {len(rig.mesh.triangles)} triangles")
    print("\n".join(map(str, faults)) or "no faults")
    print(*draw_sweeps(rig, arguments.out or arguments.rig.with_suffix(".check")), sep="\n")
    return int(any(fault.serious for fault in faults))
