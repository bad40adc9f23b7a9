"""The CPU kernels, put together as a back end."""

from torch import Tensor

from playerface_render.raster.blend import blend_silhouettes
from playerface_render.raster.cpu.barycentrics import Barycentrics
from playerface_render.raster.cpu.interpolation import Interpolation
from playerface_render.raster.cpu.silhouettes import find_crossings
from playerface_render.raster.cpu.visibility import find_visible
from playerface_render.raster.fragments import Fragments
from playerface_render.raster.pixel_space import to_pixel_space
from playerface_render.topology import Topology


class NumbaBackend:
    def rasterise(self, clip: Tensor, topology: Topology, height: int, width: int) -> Fragments:
        points = to_pixel_space(clip, height, width)
        ids = find_visible(points, topology.triangles, height, width)
        return Fragments(ids, Barycentrics.apply(points, topology.triangles, ids), clip, topology)

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor) -> Tensor:
        return Interpolation.apply(attributes.float(), fragments.barycentrics.float(), indices, fragments.triangle_ids)

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor:
        return blend_silhouettes(image, fragments, find_crossings)
