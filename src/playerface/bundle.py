"""Tensors and their description in one safetensors file. Nothing is pickled, so opening one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from playerface.errors import PlayerfaceError

FORMAT_VERSION = 1
ASSETS = Path(__file__).parent / "assets"
_HEADER = "playerface"


@dataclass(frozen=True)
class Bundle:
    kind: str  # "pokerface", "recogniser", "parser", "stylist" or "rig"
    tensors: dict[str, Tensor]
    settings: dict[str, Any]  # all that it takes to rebuild the owner of the tensors
    fingerprints: dict[str, str] = field(default_factory=dict)  # of the rig and frozen networks that it was made with
    licences: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """The file appears whole or not at all."""
        header = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "settings": self.settings,
            "fingerprints": self.fingerprints,
            "licences": self.licences,
        }
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in self.tensors.items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        partial.write_bytes(safetensors.torch.save(tensors, {_HEADER: json.dumps(header)}))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path, kind: str) -> "Bundle":
        if not path.is_file():
            raise PlayerfaceError(f"{path}: no such file")
        try:
            with safetensors.safe_open(path, "pt") as file:
                header = json.loads((file.metadata() or {})[_HEADER])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
            version = header.pop("format_version")
            if version > FORMAT_VERSION:
                raise PlayerfaceError(f"{path}: format version {version} needs a newer playerface")
            bundle = cls(tensors=tensors, **header)
        except (safetensors.SafetensorError, KeyError, ValueError, TypeError) as error:
            raise PlayerfaceError(f"{path}: damaged, or not a playerface {kind} file ({error})") from error
        if bundle.kind != kind:
            raise PlayerfaceError(f"{path}: holds a {bundle.kind}, not a {kind}")
        return bundle


def fingerprint(tensors: Mapping[str, Tensor]) -> str:
    """Changes when any name, shape or value does. Users' files record it, so it must not depend on a library."""
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{list(tensor.shape)}".encode())
        digest.update(tensor.detach().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def in_half_precision(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Vectors stay as they are: they take no room, and hold the means and variances that rounding would hurt."""
    return {
        name: tensor.half() if tensor.is_floating_point() and tensor.ndim > 1 else tensor
        for name, tensor in tensors.items()
    }


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors of one submodule, by its own names for them."""
    return {
        name.removeprefix(f"{prefix}."): tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")
    }
