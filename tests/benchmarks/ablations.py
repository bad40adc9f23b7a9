"""The paper's Table 2, a sweep of the discriminator's weight, and Fig. 7. Finished runs and scores are reused.

python tests/benchmarks/ablations.py STORE LONDON LFW OUT
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from playerface.character.create import Creator
from playerface.evaluation.people import read_people

FULL, WITHOUT = "adversarial-0.03", "adversarial-0"
RUNS = {f"adversarial-{weight}": [f"model.weights.adversarial={weight}"] for weight in (0, 0.01, 0.03, 0.1)} | {
    "no-aux": ["model.predictor.auxiliary=none"]
}
COLUMNS = (
    "sliders", "sliders_with_pca", "rank_1", "smile_vector", "mouth_width_added_mm", "mouth_width_added_by_widest_mm",
    "landmark_error",
)  # fmt: skip
MOUTH = slice(150, 170)  # dimensions 151 to 170


def playerface(*arguments):
    command = [sys.executable, "-m", "playerface", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def scores_of(run, overrides, arguments):
    model, scores = run / "model.safetensors", run / "scores.json"
    if not scores.exists():
        playerface("train", "pokerface/ablation", f"data.root={arguments.store}", f"run.dir={run}", *overrides)
        sections = {}
        for kind, source in ("verification", arguments.lfw), ("characters", arguments.london):
            sections |= json.loads(playerface("evaluate", kind, source, "--model", model, "--json"))
        scores.write_text(json.dumps({name: score for section in sections.values() for name, score in section.items()}))
    return json.loads(scores.read_text())


def plot_mouth_sliders(out, people):
    _, axes = plt.subplots(figsize=(9, 3.8), layout="constrained")
    for offset, run, label in (-0.2, WITHOUT, "Without the discriminator"), (0.2, FULL, "With it"):
        creator = Creator(out / run / "model.safetensors")

        def sliders(picture, creator=creator):
            return creator.maker([creator.photographer.sitting(picture())]).params.identity[0, MOUTH].numpy()

        change = np.array([sliders(person.smiling) - sliders(person.calm) for person in people])
        error = change.std(0) / len(change) ** 0.5
        axes.bar(np.arange(change.shape[1]) + offset, change.mean(0), 0.4, yerr=error, label=label)
    axes.set_xticks(range(change.shape[1]), creator.rig.slider_names[MOUTH], rotation=50, ha="right", fontsize=7)
    axes.set(ylabel="Smiling minus neutral", title=f"What a smile leaves in the mouth's sliders ({len(people)} people)")
    axes.axhline(0, color="black", linewidth=0.6)
    axes.legend()
    plt.savefig(out / "mouth-sliders.png", dpi=100)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "london", "lfw", "out"):
        options.add_argument(name, type=Path)
    arguments = options.parse_args()
    print("run", *COLUMNS, sep=" | ")
    for name, overrides in RUNS.items():
        scores = scores_of(arguments.out / name, overrides, arguments)
        print(name, *(f"{scores[column]:.3f}" for column in COLUMNS), sep=" | ", flush=True)
    plot_mouth_sliders(arguments.out, read_people(arguments.london))
