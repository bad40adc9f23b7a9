"""Rebuilds the default rig."""

import argparse
import sys
from pathlib import Path

from playerface.errors import PlayerfaceError
from playerface.rig import save_rig
from playerface.rigging.default.character import build_default_rig
from playerface.rigging.landmark_search import DEBIAN_LANDMARK_MODEL
from playerface.rigging.sweeps import draw_sweeps


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m playerface.rigging", description=__doc__)
    parser.add_argument("out", type=Path, help="the rig file to write")
    parser.add_argument("--predictor", type=Path, default=DEBIAN_LANDMARK_MODEL, help="dlib's 68-point predictor")
    parser.add_argument("--sweeps", type=Path, metavar="FOLDER", help="also draw every slider and expression there")
    arguments = parser.parse_args()
    try:
        rig = build_default_rig(arguments.predictor)
        save_rig(rig, arguments.out)
        if arguments.sweeps:
            draw_sweeps(rig, arguments.sweeps)
    except (PlayerfaceError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"{arguments.out}: fingerprint {rig.fingerprint}")


if __name__ == "__main__":
    main()
