"""One interface to every rasterising back end."""

from torch import Tensor

from playerface_render.raster.fragments import Backend, Fragments
from playerface_render.tensors import full_precision
from playerface_render.topology import Topology


class Rasteriser:
    def __init__(self, backend: str = "auto") -> None:
        self.backend = backend

    def _backend(self) -> Backend:
        from playerface_render.raster.cpu.backend import NumbaBackend

        return NumbaBackend()

    def rasterise(self, clip: Tensor, topology: Topology, size: int | tuple[int, int]) -> Fragments:
        height, width = (size, size) if isinstance(size, int) else size
        return self._backend().rasterise(full_precision(clip), topology, height, width)

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor | None = None) -> Tensor:
        indices = fragments.topology.triangles if indices is None else indices.int()
        return self._backend().interpolate(full_precision(attributes), fragments, indices)

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor:
        return self._backend().antialias(full_precision(image), fragments)
