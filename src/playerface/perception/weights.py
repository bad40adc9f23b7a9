"""Where every pretrained network comes from, and on what terms."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from filelock import FileLock
from torch import Tensor, nn

from playerface.bundle import ASSETS
from playerface.errors import PlayerfaceError

FOLDER_VARIABLE = "PLAYERFACE_WEIGHTS"
Module = TypeVar("Module", bound=nn.Module)


@dataclass(frozen=True)
class Source:
    file: str
    origin: str
    licence: str
    sha256: str | None  # None where the maker's file could not be checked
    download: Callable[[Path], None] | None = None
    shipped: bool = False


def _from_url(url: str, path: Path) -> None:
    torch.hub.download_url_to_file(url, str(path))


def _from_hugging_face(repository: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    hf_hub_download(repository, path.name, local_dir=path.parent)


def _from_insightface(path: Path) -> None:
    from insightface.utils import storage

    storage.download("models", path.parent.name, force=True, root=str(path.parents[2]))


_OURS = "non-commercial research (trained on CelebA)"
_FACENET = "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180402-114759-vggface2.pt"
_BUFFALO = "insightface's buffalo_l pack (needs the `insightface` extra)"

SOURCES = {
    "encoder": Source("encoder.safetensors", "this package", _OURS, None, shipped=True),
    "parser": Source("parser.safetensors", "this package", _OURS, None, shipped=True),
    "stylist": Source("stylist.safetensors", "this package", _OURS, None, shipped=True),
    "starter": Source("starter.safetensors", "this package", _OURS, None, shipped=True),
    "lightcnn": Source(
        "LightCNN_29Layers_V2_checkpoint.pth.tar",
        "the LightCNN-29 v2 link at https://github.com/AlfredXiangWu/LightCNN",
        "MIT code; trained on research-only data",
        None,
    ),
    "facenet": Source(
        "20180402-114759-vggface2.pt",
        _FACENET,
        "MIT code; trained on VGGFace2, for research",
        "281cebca8662831adb987a874bdcb36e73f5b1c6dc5ee5878f305e985625d99b",
        partial(_from_url, _FACENET),
    ),
    "arcface": Source(
        "models/buffalo_l/w600k_r50.onnx",
        _BUFFALO,
        "non-commercial research",
        "4c06341c33c2ca1f86781dab0e829f88ad5b64be9fba56e56bc9ebdefc619e43",
        _from_insightface,
    ),
    "scrfd": Source(
        "models/buffalo_l/det_10g.onnx",
        _BUFFALO,
        "non-commercial research",
        "5838f7fe053675b1c7a08b633df49e7af5495cee0493c7dcf6697200b85b5b91",
        _from_insightface,
    ),
    "resnet50": Source(
        "resnet50.a1_in1k/model.safetensors",
        "https://huggingface.co/timm/resnet50.a1_in1k",
        "Apache-2.0; trained on ImageNet",
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        partial(_from_hugging_face, "timm/resnet50.a1_in1k"),
    ),
}


def path_of(name: str) -> Path:
    source = SOURCES[name]
    folder = Path(os.environ.get(FOLDER_VARIABLE) or "~/.cache/playerface/weights").expanduser()
    return (ASSETS if source.shipped else folder) / source.file


def locate(name: str) -> Path:
    """The checked file, downloaded from its maker if need be."""
    source, path = SOURCES[name], path_of(name)
    remedy = f"get it from {source.origin} and save it as {path}; {FOLDER_VARIABLE} chooses the folder"
    if not path.is_file() and source.download:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.parent / ".lock"):  # ranks start together
                if not path.is_file():
                    source.download(path)
        except Exception as error:  # each client raises its own
            raise PlayerfaceError(f"could not download the {name} weights ({error}): {remedy}") from error
    if not path.is_file():
        raise PlayerfaceError(f"the {name} weights are missing: {remedy}")
    if source.sha256:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != source.sha256:
                raise PlayerfaceError(f"the {name} weights have the wrong checksum: {remedy}")
    return path


def load_weights(network: Module, tensors: Mapping[str, Tensor], name: str) -> Module:
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise PlayerfaceError(f"these are not the weights of {name}: {' '.join(str(error).split())[:200]}") from error
    return network
