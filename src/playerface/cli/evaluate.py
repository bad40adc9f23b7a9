"""Measure a model, with each score beside its trivial baseline."""

import argparse
import json
from pathlib import Path

from playerface.cli.create import add_model_arguments, add_recipe_arguments, creator_for

Scores = dict[str, dict[str, float]]
_MEASURES = ("likeness", "neutrality", "landmarks")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    pairs = kinds.add_parser("verification", help="the paper's ten-fold accuracy on sliders")
    pairs.add_argument(
        "sets", nargs="+", type=Path, metavar="set", help="LFW's folder, .bin files, or a folder of them"
    )
    add_model_arguments(pairs)
    people = kinds.add_parser("characters", help="likeness, neutrality and landmark error")
    people.add_argument("people", type=Path, help="a folder with smiling_front/ and neutral_front/, or a store")
    add_recipe_arguments(people)
    people.add_argument("--view", default="front", help="which smiling_VIEW/ and neutral_VIEW/ to make characters from")
    people.add_argument("--most", type=int, default=100, help="people (default: %(default)s)")
    people.add_argument("--measures", nargs="+", choices=_MEASURES, default=_MEASURES)
    people.add_argument("--judge", default="dlib", help="or any recogniser (default: %(default)s)")
    people.add_argument("--landmarks", default="shipped", help="a trained parser, or dlib's 68-point .dat file")
    for kind in (pairs, people):
        kind.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: argparse.Namespace) -> int:
    scores = _verification(arguments) if arguments.kind == "verification" else _characters(arguments)
    if arguments.json:
        print(json.dumps(scores, indent=1))
        return 0
    for title, section in scores.items():
        print(title, *(f"  {name:44}{score:8.4f}" for name, score in section.items()), sep="\n")
    return 0


def _verification(arguments: argparse.Namespace) -> Scores:
    from playerface.character.predictor import load_predictor
    from playerface.evaluation.verification import verify
    from playerface.rig import load_rig
    from playerface_data.pair_sets import read_pair_sets

    trained = load_predictor(arguments.model, load_rig(arguments.rig))
    return {pairs.name: verify(trained, pairs) for path in arguments.sets for pairs in read_pair_sets(path)}


def _characters(arguments: argparse.Namespace) -> Scores:
    from playerface.evaluation import characters
    from playerface.evaluation.judges import load_judge
    from playerface.evaluation.people import read_people
    from playerface.perception.landmarkers import load_landmarker

    people = read_people(arguments.people, arguments.view, arguments.most)
    judge = load_judge(arguments.judge) if "likeness" in arguments.measures else None
    creator, landmarker = creator_for(arguments), load_landmarker(arguments.landmarks)
    smiling = characters.make_all(creator, landmarker, {person.name: person.smiling for person in people})
    scores = {}
    if judge:
        scores["likeness"] = characters.likeness(creator, judge, people, smiling)
    if "neutrality" in arguments.measures:
        calm = characters.make_all(creator, landmarker, {person.name: person.calm for person in people})
        scores["neutrality"] = characters.neutrality(creator.rig, smiling, calm)
    if "landmarks" in arguments.measures:
        scores["landmarks"] = characters.landmark_error(creator, smiling)
    return scores
