"""The settings that every run has, whatever it trains."""

from dataclasses import dataclass, field
from typing import Literal

from playerface.errors import PlayerfaceError
from playerface_data.modules import DataConfig


@dataclass(frozen=True)
class RunConfig:
    dir: str = ""  # by default runs/PRESET
    seed: int = 0


@dataclass(frozen=True)
class TrainerConfig:
    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    devices: int = 1  # processes per node
    num_nodes: int = 1
    precision: Literal["auto", "32-true", "bf16-mixed"] = "auto"  # auto: bf16 where the hardware has it
    epochs: float = 10
    max_steps: int = 0  # in batches; when set, it replaces `epochs`
    log_every: int = 25
    validate_every: int = 1000
    checkpoint_every: int = 250

    def __post_init__(self) -> None:
        for name in ("devices", "num_nodes", "epochs", "log_every", "validate_every", "checkpoint_every"):
            if getattr(self, name) <= 0:
                raise PlayerfaceError(f"trainer.{name}: must be positive")
        if self.max_steps < 0:
            raise PlayerfaceError("trainer.max_steps: must not be negative")


@dataclass(frozen=True)
class WandbConfig:
    mode: Literal["auto", "online", "offline", "disabled"] = "auto"  # auto: online if the user has a key
    project: str = "playerface"
    entity: str = ""
    photos: bool = False  # whether pictures of real people may be logged


@dataclass(frozen=True)
class Experiment:
    task: str = ""
    run: RunConfig = field(default_factory=RunConfig)
    data: DataConfig = field(default_factory=DataConfig)
    trainer: TrainerConfig = field(default_factory=TrainerConfig)
    wandb: WandbConfig = field(default_factory=WandbConfig)
