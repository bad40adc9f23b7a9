"""A preset becomes a finished run."""

import logging
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
import wandb
from pytorch_lightning import Trainer
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import SIGTERMException

from playerface import config
from playerface.bundle import fingerprint
from playerface.errors import PlayerfaceError
from playerface.prepare.rendered import prepare_rendered
from playerface.rig import load_rig
from playerface.training.callbacks import Checkpoints, Progress, ValidationResults
from playerface.training.folder import RunFolder
from playerface.training.hardware import choose_accelerator, choose_precision
from playerface.training.module import TrainingModule
from playerface.training.parser import ParserExperiment, ParserModule
from playerface.training.pokerface import PokerFaceExperiment, PokerFaceModule
from playerface.training.recogniser import RecogniserExperiment, RecogniserModule
from playerface.training.settings import Experiment
from playerface.training.tracking import wandb_logger
from playerface_data.modules import FaceDataModule, NeutralPoolDataModule

log = logging.getLogger(__name__)
_SHOWCASE = 10
# Advice on things that are deliberate here, or whose replacement torch 2.11 lacks.
_NEEDLESS_ADVICE = (
    ".*(does not have many workers|module.s. in eval mode|ended before the epoch|LeafSpec"
    "|broadcast_buffers. is deprecated|all_gather is deprecated).*"
)


class Task(NamedTuple):
    schema: type[Experiment]
    data: type[FaceDataModule]
    module: Callable[[Any, Any], TrainingModule]


TASKS = {
    "pokerface": Task(PokerFaceExperiment, NeutralPoolDataModule, PokerFaceModule),
    "recogniser": Task(RecogniserExperiment, FaceDataModule, RecogniserModule),
    "parser": Task(ParserExperiment, FaceDataModule, ParserModule),
}


def load_experiment(preset: str, overrides: Sequence[str] = ()) -> Experiment:
    values = config.read_preset(preset)
    if (task := str(values.get("task"))) not in TASKS:
        raise PlayerfaceError(f"{preset}: needs a `base` preset, or a `task` out of {', '.join(TASKS)}")
    default_folder = Path("runs", task, Path(preset).stem)
    experiment = config.build(TASKS[task].schema, values, overrides)
    return replace(experiment, run=replace(experiment.run, dir=experiment.run.dir or str(default_folder)))


def train(preset: str, overrides: Sequence[str] = ()) -> Path:
    """Starts the run, or continues it from its folder. Gives the bundle's path."""
    experiment = load_experiment(preset, overrides)
    task, folder = TASKS[experiment.task], RunFolder(Path(experiment.run.dir))
    accelerator = choose_accelerator(experiment.trainer)
    run_id = folder.claim(experiment)
    if not experiment.data.root:
        experiment = _with_rendered_faces(experiment, folder)
    data = task.data(experiment.data, experiment.run.seed)
    torch.manual_seed(experiment.run.seed)
    module = task.module(experiment, data).to(memory_format=torch.channels_last)
    checkpoints = Checkpoints(folder, experiment.trainer.checkpoint_every)
    results = ValidationResults(folder, data.showcase(_SHOWCASE), experiment.wandb.photos)
    settings = experiment.trainer
    processes = settings.devices * settings.num_nodes
    if len(data.validation_rows) < processes:
        raise PlayerfaceError(f"{experiment.data.root}: has fewer validation faces than the {processes} processes")
    trainer = Trainer(
        accelerator=accelerator,
        devices=settings.devices,
        num_nodes=settings.num_nodes,
        # A discriminator rests at first. Buffers are constants or are kept equal by their owners.
        strategy=DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if processes > 1 else "auto",
        precision=choose_precision(settings),
        max_steps=module.total_steps,
        val_check_interval=settings.validate_every,
        check_val_every_n_epoch=None,
        num_sanity_val_steps=0,
        logger=wandb_logger(experiment, folder, run_id),
        callbacks=[Progress(), checkpoints, results],
        default_root_dir=folder.root,
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        benchmark=True,
    )
    if accelerator == "cpu" and settings.devices > 1 and "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(1, torch.get_num_threads() // settings.devices))
    if trainer.is_global_zero:
        log.info(
            "%s: %d batches of %d faces on %d x %s in %s",
            *(folder.root, module.total_steps, module.global_batch, processes, accelerator, trainer.precision),
        )
    exit_code = 1
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _NEEDLESS_ADVICE)
            trainer.fit(module, data, ckpt_path=folder.checkpoint if folder.checkpoint.exists() else None)
        _check_ranks_agree(trainer, module)
        exit_code = 0
    except SIGTERMException:
        checkpoints.save(trainer)
        raise SystemExit(143) from None  # Lightning's own exit status would say that the run had finished
    finally:
        wandb.finish(exit_code)
    if trainer.is_global_zero:
        log.info("the model is %s", folder.bundle)
    return folder.bundle


def _with_rendered_faces(experiment: Experiment, folder: RunFolder) -> Experiment:
    data = experiment.data
    if not data.rendered_faces:
        raise PlayerfaceError("data.root: name a store that `playerface prepare` made")
    rig = experiment.model.rig if isinstance(experiment, PokerFaceExperiment) else ""
    with folder.lock():  # the first rank to arrive renders them
        prepare_rendered(load_rig(Path(rig) if rig else None), folder.faces, data.rendered_faces, data.size)
    return replace(experiment, data=replace(data, root=str(folder.faces)))


def _check_ranks_agree(trainer: Trainer, module: TrainingModule) -> None:
    if trainer.world_size == 1:
        return
    fingerprints: list[str | None] = [None] * trainer.world_size
    torch.distributed.all_gather_object(fingerprints, fingerprint(dict(module.named_parameters())))
    if len(set(fingerprints)) > 1:
        raise PlayerfaceError(f"the ranks ended with different weights: {fingerprints}")
    if trainer.is_global_zero:
        log.info("all %d ranks ended with equal weights (%s)", trainer.world_size, fingerprints[0])
