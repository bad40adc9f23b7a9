"""One interface to every rasterising back end."""

from dataclasses import dataclass

from torch import Tensor

from playerface_render.errors import RenderError
from playerface_render.raster.backends import BACKENDS, choose_backend
from playerface_render.raster.fragments import Fragments
from playerface_render.raster.nvdiffrast import import_nvdiffrast
from playerface_render.tensors import full_precision, require_indices, require_one_device, require_shape
from playerface_render.topology import Topology


@dataclass(frozen=True)
class Rasteriser:
    """Draws triangles with the same conventions on every back end; "auto" chooses by the tensors' device."""

    backend: str = "auto"

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise RenderError(f"There is no rasteriser named {self.backend!r}; choose from {', '.join(BACKENDS)}.")
        if self.backend == "nvdiffrast":
            import_nvdiffrast()

    def rasterise(self, clip: Tensor, topology: Topology, size: int | tuple[int, int]) -> Fragments:
        """The nearest triangle at each pixel, of either facing, for `clip` [B, V, 4]. `size` is a side or (H, W).

        Which triangle is seen has no gradient; `antialias` supplies what that leaves out.
        """
        height, width = (size, size) if isinstance(size, int) else size
        require_shape("clip", clip, "B", "V", 4)
        require_one_device(clip=clip, topology=topology.triangles)
        topology.require_vertices("clip", clip)
        if min(len(clip), height, width) < 1:
            raise RenderError(f"There is nothing to draw in {len(clip)} pictures of {height} by {width} pixels.")
        return choose_backend(self.backend, clip.device).rasterise(full_precision(clip), topology, height, width)

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor | None = None) -> Tensor:
        """`attributes` [B or 1, N, C] at each pixel, as [B, H, W, C]; zero on the background.

        `indices` [T, 3] give each corner's attribute where that is not its vertex's, as for UVs with seams.
        """
        topology = fragments.topology
        require_shape("attributes", attributes, (len(fragments.clip), 1), "N", "C")
        if indices is None:
            indices = topology.triangles
            topology.require_vertices("attributes", attributes)
        else:
            require_shape("indices", indices, len(topology.triangles), 3)
            require_indices("indices", indices, attributes.shape[1])
        require_one_device(attributes=attributes, indices=indices, fragments=fragments.clip)
        backend = choose_backend(self.backend, attributes.device)
        return backend.interpolate(full_precision(attributes), fragments, indices.int())

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor:
        """`image` [B, H, W, C] with smooth silhouettes, inner ones included, whose places carry gradients to `clip`.

        Put the background in first. The line where two surfaces cut through each other is not a silhouette.
        """
        require_shape("image", image, *fragments.triangle_ids.shape, "C")
        require_one_device(image=image, fragments=fragments.clip)
        return choose_backend(self.backend, image.device).antialias(full_precision(image), fragments)
