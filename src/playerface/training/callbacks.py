"""What happens around the training step: progress, checkpoints, and the results of each validation."""

import json
import logging
import time
from typing import Any, cast

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger
from tqdm import tqdm

from playerface.errors import PlayerfaceError
from playerface.training.folder import RunFolder
from playerface.training.module import TrainingModule
from playerface.training.pictures import as_sheet
from playerface_data.batches import FaceBatch

log = logging.getLogger(__name__)


class Progress(Callback):
    """One bar for the whole run, and throughput without the time spent validating."""

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        done, quiet = trainer.global_step, not trainer.is_global_zero
        self.bar = tqdm(total=trainer.max_steps, initial=done, desc="train", unit="batch", mininterval=5, disable=quiet)
        self._restart(trainer)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._restart(trainer)

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        module, step = cast(TrainingModule, pl_module), trainer.global_step
        self.bar.update()
        if step % module.log_every == 0 or step == trainer.max_steps:
            rate = (step - self.since_step) * module.global_batch / (time.perf_counter() - self.since_time)
            module.report({"throughput/faces_per_second": rate, "epoch": step / module.steps_per_epoch}, step)
            self._restart(trainer)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()

    def _restart(self, trainer: Trainer) -> None:
        self.since_step, self.since_time = trainer.global_step, time.perf_counter()


class Checkpoints(Callback):
    """Keeps the latest checkpoint and bundle. Lightning's own callback miscounts under manual optimisation."""

    def __init__(self, folder: RunFolder, every: int) -> None:
        self.folder, self.every = folder, every

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        if trainer.global_step % self.every == 0 or trainer.global_step == trainer.max_steps:
            self.save(trainer)

    def save(self, trainer: Trainer) -> None:
        module = cast(TrainingModule, trainer.lightning_module)
        if not all(parameter.isfinite().all() for parameter in module.parameters()):
            raise PlayerfaceError(f"training diverged by batch {trainer.global_step}; the last checkpoint is kept")
        partial = self.folder.checkpoint.with_suffix(".partial")
        trainer.save_checkpoint(partial, weights_only=False)
        if trainer.is_global_zero:
            partial.replace(self.folder.checkpoint)
            module.bundle().save(self.folder.bundle)


class ValidationResults(Callback):
    def __init__(self, folder: RunFolder, showcase: FaceBatch, log_photos: bool) -> None:
        self.folder, self.showcase, self.log_photos = folder, showcase, log_photos

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        if trainer.global_step == trainer.max_steps:
            trainer.val_check_batch = 1  # the last batch is validated, whatever the interval

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module = cast(TrainingModule, pl_module)
        step = trainer.global_step
        scores = {name: float(score) for name, score in module.scores().items()}
        if not trainer.is_global_zero:
            return
        module.report({f"validation/{name}": score for name, score in scores.items()}, step)
        log.info("batch %d: %s", step, ", ".join(f"{name} {score:.4f}" for name, score in scores.items()))
        with self.folder.scores.open("a") as file:
            print(json.dumps({"step": step, **scores}), file=file)
        if grid := module.grid(FaceBatch(*(column.to(module.device) for column in self.showcase))):
            self.folder.grids.mkdir(exist_ok=True)
            full = as_sheet(grid.photos + grid.drawings)
            full.save(self.folder.grids / f"{step:07}.jpg", quality=90)
            shown = full if self.log_photos else as_sheet(grid.drawings)
            cast(WandbLogger, trainer.logger).log_image("grid", [shown], step)
