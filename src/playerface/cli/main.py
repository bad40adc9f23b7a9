"""Parses the command line, and turns a fault that the user can mend into one line and a non-zero exit."""

import argparse
import logging
import sys
from collections.abc import Sequence

from tqdm.contrib.logging import logging_redirect_tqdm

from playerface import __version__
from playerface.cli import create, doctor, edit, evaluate, export, prepare, render, rig, train
from playerface.errors import PlayerfaceError
from playerface_data.errors import DataError

# Each imports torch only when it runs, so that --help is instant.
COMMANDS = (prepare, train, create, render, edit, rig, evaluate, export, doctor)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="playerface", description="Put a player into a game from one photo.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    by_name = {command.__name__.rpartition(".")[2]: command for command in COMMANDS}
    for name, command in by_name.items():
        command.add_arguments(commands.add_parser(name, help=command.__doc__, description=command.__doc__))
    arguments = parser.parse_args(argv)

    from playerface_render.errors import RenderError

    logging.basicConfig(format="%(message)s")
    for package in ("playerface", "playerface_render"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        with logging_redirect_tqdm():
            return by_name[arguments.command].run(arguments)
    except (PlayerfaceError, DataError, RenderError, OSError) as error:
        print(f"playerface: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
