"""Every rasterising step in plain PyTorch, on any device: what the compiled kernels must match."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from playerface_render.raster.blend import Crossings, CrossingSearch, blend_silhouettes
from playerface_render.raster.fragments import Fragments
from playerface_render.raster.limits import BOX_MARGIN, LONGEST_WALK, SMALLEST_AREA
from playerface_render.raster.pixel_space import line_through, to_pixel_space
from playerface_render.topology import Topology

_CANDIDATES_AT_ONCE = 1 << 20


def find_visible(points: Tensor, triangles: Tensor, height: int, width: int) -> Tensor:
    """Triangle ids [B, H, W] for `points` in pixel space. Of two at the same depth, the first wins."""
    return torch.stack([_z_buffer(vertices[triangles.long()], height, width) for vertices in points])


def find_crossings(points: Tensor, topology: Topology, ids: Tensor) -> Crossings:
    """From both pixels of each pair that shows two triangles, walk over the mesh towards the other."""
    _, height, width = ids.shape
    lines, volumes = _edge_lines(points[:, topology.triangles.long()])
    facings = torch.where(volumes > 0, 1, -1)
    starts, ends = (topology.triangles.long().roll(-shift, 1) for shift in (1, 2))
    twins = topology.twins.long()
    silhouette = facings[..., None] * facings[:, twins // 3] * topology.windings != 1

    def walk(item: Tensor, row: Tensor, column: Tensor, step_x: int, step_y: int) -> tuple[Tensor, Tensor]:
        """The depth of the silhouette met within one step (infinite if none), and its two vertices."""
        depths = points.new_full(item.shape, torch.inf)
        edges = item.new_zeros(len(item), 2)
        walker = (ids[item, row, column] >= 0).nonzero()[:, 0]
        triangle = ids[item, row, column][walker].long()
        for _ in range(LONGEST_WALK):
            if len(walker) == 0:
                break
            image, x, y = item[walker], column[walker], row[walker]
            a, b, c = lines[image, triangle].unbind(-1)
            slope = a * step_x + b * step_y
            distance = -(a * x[:, None] + b * y[:, None] + c) / slope
            reach, edge = torch.where(slope * facings[image, triangle, None] < 0, distance, torch.inf).min(1)
            stops = silhouette[image, triangle, edge]
            steep = (a.abs() >= b.abs()).gather(1, edge[:, None])[:, 0]
            vertices = torch.stack([starts[triangle, edge], ends[triangle, edge]], 1)
            edge_points = points[image[:, None], vertices]
            off_line = edge_points[..., 1 if step_x else 0] - (y if step_x else x)[:, None] * edge_points[..., 3]
            met = edge_points[:, 0] * off_line[:, 1:] - edge_points[:, 1] * off_line[:, :1]
            depth = met[:, 2] / met[:, 3]
            found = (reach <= 1) & stops & (steep == (step_x != 0)) & depth.isfinite()
            depths[walker[found]], edges[walker[found]] = depth[found], vertices[found]
            goes_on = (reach <= 1) & ~stops
            walker, triangle = walker[goes_on], twins[triangle, edge][goes_on] // 3
        return depths, edges + item[:, None] * points.shape[1]

    crossings = []
    for x, y in ((1, 0), (0, 1)):
        item, row, column = (ids[:, : height - y, : width - x] != ids[:, y:, x:]).nonzero().unbind(1)
        here, edge_here = walk(item, row, column, x, y)
        there, edge_there = walk(item, row + y, column + x, -x, -y)
        pixel = (item * height + row) * width + column
        pair = torch.stack([pixel, pixel + y * width + x], 1)
        nearer = torch.where(
            (here <= there)[:, None], torch.cat([pair, edge_here], 1), torch.cat([pair.flip(1), edge_there], 1)
        )
        crossings.append(nearer[torch.minimum(here, there).isfinite()])
    return Crossings(*torch.cat(crossings).unbind(1))


@dataclass(frozen=True)
class TorchBackend:
    """All that has gradients, in PyTorch. The two searches have none, so faster ones can be put in their place."""

    find_visible: Callable[[Tensor, Tensor, int, int], Tensor] = find_visible
    find_crossings: CrossingSearch = find_crossings

    def rasterise(self, clip: Tensor, topology: Topology, height: int, width: int) -> Fragments:
        points = to_pixel_space(clip, height, width)
        ids = self.find_visible(points.detach(), topology.triangles, height, width)
        covered = item, row, column = (ids >= 0).nonzero(as_tuple=True)
        x, y, _, w = _at_corners(points, item, topology.triangles[ids[covered]]).unbind(-1)
        areas = torch.linalg.cross(x - column[:, None] * w, y - row[:, None] * w)
        weights = (areas / areas.sum(1, keepdim=True)).to(clip.dtype)
        return Fragments(ids, clip.new_zeros(*ids.shape, 3).index_put(covered, weights), clip, topology)

    def interpolate(self, attributes: Tensor, fragments: Fragments, indices: Tensor) -> Tensor:
        ids = fragments.triangle_ids
        covered = (ids >= 0).nonzero(as_tuple=True)
        corners = _at_corners(attributes, covered[0] % len(attributes), indices[ids[covered]])
        values = (corners * fragments.barycentrics[covered][..., None]).sum(1)
        return values.new_zeros(*ids.shape, attributes.shape[2]).index_put(covered, values)

    def antialias(self, image: Tensor, fragments: Fragments) -> Tensor:
        return blend_silhouettes(image, fragments, self.find_crossings)


def _at_corners(values: Tensor, item: Tensor, corners: Tensor) -> Tensor:
    """[N, 3, C] from `values` [B, V, C]; index_select's backward pass needs no sort, unlike plain indexing's."""
    rows = item[:, None] * values.shape[1] + corners
    return values.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, (-1, 3))


def _edge_lines(corners: Tensor) -> tuple[Tensor, Tensor]:
    """For `corners` [..., 3, 4]: each edge's line [..., 3, 3], and a volume signed by the way the triangle faces."""
    lines = torch.stack(line_through(corners.roll(-1, -2), corners.roll(-2, -2)), -1)
    return lines, (lines[..., 2] * corners[..., 3]).sum(-1)


def _z_buffer(corners: Tensor, height: int, width: int) -> Tensor:
    lines, volumes = _edge_lines(corners)
    z, w = corners[..., 2], corners[..., 3]
    places = corners[..., :2] / w[..., None]
    size = places.new_tensor([width, height])
    # A triangle that passes the camera can reach any pixel.
    in_front = (w > 0).all(1, keepdim=True)
    low = torch.where(in_front, places.amin(1) - BOX_MARGIN, 0).clamp_min(0).minimum(size).ceil().long()
    high = torch.where(in_front, places.amax(1) + BOX_MARGIN, size).clamp_min(-1).minimum(size - 1).floor().long()
    extent = (high - low + 1).clamp_min(0)
    drawn = (volumes.abs() > SMALLEST_AREA * w.prod(1).abs()) & ((z + w).amax(1) >= 0) & (w.amax(1) > 0)
    counts = extent.prod(1) * drawn

    nearest = corners.new_ones(height * width)  # The far plane.
    ids = torch.full_like(nearest, -1, dtype=torch.long)
    _, group_sizes = (counts.cumsum(0) // _CANDIDATES_AT_ONCE).unique_consecutive(return_counts=True)
    for group in torch.arange(len(corners), device=corners.device).split(group_sizes.tolist()):
        # One candidate for each pixel in each triangle's box.
        member = torch.repeat_interleave(counts[group])
        place = torch.arange(len(member), device=member.device) - (counts[group].cumsum(0) - counts[group])[member]
        triangle = group[member]
        column, row = low[triangle, 0] + place % extent[triangle, 0], low[triangle, 1] + place // extent[triangle, 0]
        a, b, c = lines[triangle].unbind(-1)
        shares = (a * column[:, None] + (b * row[:, None] + c)) * (1 / volumes[triangle, None])
        depth = (shares * z[triangle]).sum(1)
        pixel = row * width + column
        hit = (shares >= 0).all(1) & (depth >= -1) & (depth < nearest[pixel])
        triangle, pixel, depth = triangle[hit], pixel[hit], depth[hit]
        nearest.scatter_reduce_(0, pixel, depth, "amin")
        wins = depth == nearest[pixel]
        ids.scatter_reduce_(0, pixel[wins], triangle[wins], "amin", include_self=False)
    return ids.view(height, width).int()
