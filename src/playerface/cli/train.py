"""Train a preset. The same command again resumes it."""

import argparse
import logging


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("preset", help="such as pokerface/cpu, or a YAML file")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as data.root=STORE run.dir=FOLDER")


def run(arguments: argparse.Namespace) -> int:
    from playerface.training.run import train

    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    train(arguments.preset, arguments.overrides)
    return 0
