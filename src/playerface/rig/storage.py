"""A rig as a file."""

from dataclasses import asdict
from pathlib import Path

from torch import Tensor

from playerface.bundle import ASSETS, Bundle, under
from playerface.errors import PlayerfaceError
from playerface.rig.anchors import Anchors
from playerface.rig.arkit import ArkitShapes
from playerface.rig.hair import Hairstyles
from playerface.rig.mesh import Mesh
from playerface.rig.morphs import IdentityMorphs
from playerface.rig.rig import Description, Rig
from playerface.rig.skeleton import Skeleton
from playerface.rig.source import Source
from playerface.rig.surface import Surface
from playerface.rig.traits import Traits

DEFAULT_RIG = ASSETS / "default_rig.safetensors"


def load_rig(path: Path | None = None) -> Rig:
    """The rig in a file, or with no path the default character."""
    path = DEFAULT_RIG if path is None else path
    bundle = Bundle.load(path, "rig")
    tensors = {name: value.float() if value.is_floating_point() else value for name, value in bundle.tensors.items()}

    try:
        return Rig(
            Description(licences=bundle.licences, **bundle.settings),
            Mesh(**under("mesh", tensors)),
            Skeleton(**under("skeleton", tensors)),
            Anchors(**under("anchors", tensors)),
            Surface(**under("surface", tensors)),
            tensors["identity_modes"],
            Traits(**traits) if (traits := under("traits", tensors)) else None,
            Hairstyles(**hairstyles) if (hairstyles := under("hairstyles", tensors)) else None,
            ArkitShapes(**arkit) if (arkit := under("arkit", tensors)) else None,
            IdentityMorphs(**morphs) if (morphs := under("morphs", tensors)) else None,
            Source(**source) if (source := under("source", tensors)) else None,
        )
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise PlayerfaceError(f"{path}: the rig is incomplete or damaged ({error})") from error


def save_rig(rig: Rig, path: Path) -> None:
    settings = {name: value for name, value in asdict(rig.description).items() if value or name == "licences"}
    licences = settings.pop("licences")
    tensors = {name: value for name, value in rig.named_buffers() if "." in name}
    tensors["identity_modes"] = rig.identity_modes
    Bundle("rig", {name: _compact(value) for name, value in tensors.items()}, settings, licences=licences).save(path)


def _compact(tensor: Tensor) -> Tensor:
    """Half precision where it loses nothing, so that the fingerprint survives."""
    return tensor.half() if tensor.is_floating_point() and tensor.half().float().equal(tensor) else tensor
