"""The run's folder: everything that a run writes, and the guard against mixing two runs in it."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from playerface.errors import PlayerfaceError
from playerface.training.settings import Experiment

# These change how long a run goes on or how it is watched, not what it learns from a batch.
_FREE_TO_CHANGE = (
    "run.dir", "wandb.", "data.workers", "trainer.accelerator", "trainer.max_steps", "trainer.epochs",
    "trainer.log_every", "trainer.validate_every", "trainer.checkpoint_every",
)  # fmt: skip


class RunFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = root / "settings.json"
        self.checkpoint = root / "last.ckpt"
        self.bundle = root / "model.safetensors"
        self.scores = root / "validation.jsonl"
        self.grids = root / "grids"
        self.faces = root / "faces"

    def lock(self) -> FileLock:
        self.root.mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / ".lock")

    def claim(self, experiment: Experiment) -> str:
        """Records the settings, or checks them against those that the folder was trained with. Gives the run's id."""
        now = dict(_flat(asdict(experiment)))
        run_id = uuid.uuid4().hex[:12]
        with self.lock():
            if self.settings.exists():
                recorded = json.loads(self.settings.read_bytes())
                # A setting that is newer than the run had its default there.
                trained_with = dict(_flat(asdict(type(experiment)()))) | recorded["settings"]
                changes = [
                    f"{key}={before} (now {now[key]})"
                    for key, before in trained_with.items()
                    if now.get(key, before) != before and not key.startswith(_FREE_TO_CHANGE)
                ]
                if changes and (self.checkpoint.exists() or self.bundle.exists()):
                    raise PlayerfaceError(f"{self.root} holds a run with {', '.join(changes)}; choose another run.dir")
                run_id = run_id if changes else recorded["id"]
            elif self.checkpoint.exists() or self.bundle.exists():
                raise PlayerfaceError(f"{self.root} holds weights but no settings.json; choose another run.dir")
            if self.bundle.exists() and not self.checkpoint.exists():
                raise PlayerfaceError(
                    f"{self.root} holds a model but no checkpoint to go on from; choose another run.dir"
                )
            partial = self.settings.with_suffix(".partial")
            partial.write_text(json.dumps({"id": run_id, "settings": now}, indent=1))
            partial.replace(self.settings)
        return run_id


def _flat(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
