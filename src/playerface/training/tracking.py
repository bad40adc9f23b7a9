"""W&B: online for a user who has a key, offline for everyone else, and never a prompt."""

import netrc
import os
from dataclasses import asdict
from urllib.parse import urlparse

from pytorch_lightning.loggers import WandbLogger

from playerface.errors import PlayerfaceError
from playerface.training.folder import RunFolder
from playerface.training.settings import Experiment, WandbConfig


def has_key() -> bool:
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    host = urlparse(os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")).netloc
    try:
        return host in netrc.netrc(os.environ.get("NETRC")).hosts  # where `wandb login` leaves it
    except (OSError, netrc.NetrcParseError):
        return False


def choose_mode(config: WandbConfig) -> str:
    mode = config.mode if config.mode != "auto" else os.environ.get("WANDB_MODE")
    if mode == "online" and not has_key():
        raise PlayerfaceError("W&B was asked to be online but has no key: run `wandb login`, or set wandb.mode=offline")
    return mode or ("online" if has_key() else "offline")


def wandb_logger(experiment: Experiment, folder: RunFolder, run_id: str) -> WandbLogger:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_CACHE_DIR", str(folder.root.absolute() / "wandb" / "cache"))
    config, mode = experiment.wandb, choose_mode(experiment.wandb)
    return WandbLogger(
        name=folder.root.name,
        save_dir=folder.root,
        id=run_id,
        project=config.project,
        entity=config.entity or None,
        mode=mode,
        resume="allow" if mode == "online" else None,
        config=asdict(experiment),
        allow_val_change=True,
        settings={"quiet": True, "console": "off"},
    )
