"""NVIDIA's nvdiffrast as a back end, turned to our conventions."""

import importlib
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary

from playerface_render.cuda import extension
from playerface_render.errors import RenderError
from playerface_render.raster.blend import blend_silhouettes
from playerface_render.raster.cuda_silhouettes import find_crossings
from playerface_render.raster.fragments import Fragments
from playerface_render.topology import Topology


@dataclass(frozen=True)
class NvdiffrastFragments(Fragments):
    """Also keeps what nvdiffrast's later steps read: its (u, v, z / w, id + 1) image and the positions it was given."""

    raster: Tensor
    mirrored_clip: Tensor


class NvdiffrastBackend:
    """For one device, since it holds that device's context."""

    def __init__(self, library: ModuleType, device: torch.device) -> None:
        self._library = library
        self._context = library.RasterizeCudaContext(device)
        self._topology_hashes = WeakTensorKeyDictionary()

    def rasterise(self, clip: Tensor, topology: Topology, height: int, width: int) -> Fragments:
        # Its row 0 is at y = -1. It culls no back faces, so mirroring the vertices saves flipping every image.
        x, y, z, w = clip.float().unbind(-1)
        mirrored = torch.stack([x, -y, z, w], -1).contiguous()
        raster, _ = self._library.rasterize(self._context, mirrored, topology.triangles, (height, width), grad_db=False)
        u, v, _, id_plus_one = raster.unbind(-1)
        ids = id_plus_one.int() - 1
        barycentrics = torch.stack([u, v, torch.where(ids >= 0, 1 - u - v, 0)], -1)
        return NvdiffrastFragments(ids, barycentrics, clip, topology, raster, mirrored)

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor) -> Tensor:
        image, _ = self._library.interpolate(
            attributes.float().contiguous(), _own(fragments).raster, indices.contiguous()
        )
        return image

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor:
        # Its own antialias looks only at the triangle under each pixel, and so misses most of a dense mesh's outline.
        if extension.runs_on(image.device):
            return blend_silhouettes(image, fragments, find_crossings)
        own, triangles = _own(fragments), fragments.topology.triangles
        return self._library.antialias(
            image.float().contiguous(), own.raster, own.mirrored_clip, triangles, topology_hash=self._hash(triangles)
        )

    def _hash(self, triangles: Tensor) -> Any:
        if triangles not in self._topology_hashes:
            self._topology_hashes[triangles] = self._library.antialias_construct_topology_hash(triangles)
        return self._topology_hashes[triangles]


def import_nvdiffrast() -> ModuleType:
    try:
        return importlib.import_module("nvdiffrast.torch")
    except ImportError as error:
        raise RenderError(
            f"nvdiffrast cannot be imported ({error}). Its licence is non-commercial; to install it, run: "
            "pip install --no-build-isolation git+https://github.com/NVlabs/nvdiffrast.git@v0.4.0"
        ) from error


def _own(fragments: Fragments) -> NvdiffrastFragments:
    if not isinstance(fragments, NvdiffrastFragments):
        raise RenderError("These fragments come from another back end; use the Rasteriser that made them.")
    return fragments
