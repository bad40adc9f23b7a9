"""Finding where silhouettes pass between pixels.

On a dense mesh the triangle under a pixel's centre is seldom the one that ends at the silhouette. So from each
of two neighbouring pixels we walk over the mesh towards the other, until the surface ends or folds back.
Only pairs that some silhouette edge, seen or hidden, passes between are tried.
"""

import numpy as np
import torch
from torch import Tensor

from playerface_render.raster.blend import Crossings
from playerface_render.raster.cpu.threads import as_array, kernel, run_jobs
from playerface_render.raster.limits import BOX_MARGIN, LONGEST_WALK
from playerface_render.topology import Topology


def find_crossings(points: Tensor, topology: Topology, ids: Tensor) -> Crossings:
    """For `points` in pixel space, on any device: the work is done on the CPU."""
    vertices, visible = as_array(points), as_array(ids)
    triangles, twins, windings = map(as_array, (topology.triangles, topology.twins, topology.windings))
    pixel_count, vertex_count = visible[0].size, vertices.shape[1]

    def job(item: int) -> np.ndarray:
        found = _find(vertices[item], triangles, twins, windings, visible[item], BOX_MARGIN, LONGEST_WALK)
        return found + item * np.array([pixel_count, pixel_count, vertex_count, vertex_count])

    return Crossings(*torch.from_numpy(np.concatenate(run_jobs(job, len(ids)))).T.contiguous().to(ids.device))


@kernel
def _line(points: np.ndarray, start: int, end: int) -> tuple[float, float, float]:
    """(a, b, c) such that a * column + b * row + c is zero along the edge."""
    x0, y0, w0 = points[start, 0], points[start, 1], points[start, 3]
    x1, y1, w1 = points[end, 0], points[end, 1], points[end, 3]
    return y0 * w1 - w0 * y1, w0 * x1 - x0 * w1, x0 * y1 - y0 * x1


@kernel
def _facings(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """1 or -1, by the way round that each triangle appears."""
    facings = np.empty(len(triangles), np.int8)
    for triangle in range(len(triangles)):
        a, b, c = _line(points, np.uint32(triangles[triangle, 1]), np.uint32(triangles[triangle, 2]))
        apex = np.uint32(triangles[triangle, 0])
        facings[triangle] = 1 if a * points[apex, 0] + b * points[apex, 1] + c * points[apex, 3] > 0 else -1
    return facings


@kernel
def _silhouette_edges(twins: np.ndarray, windings: np.ndarray, facings: np.ndarray) -> np.ndarray:
    silhouette = np.empty(twins.shape, np.bool_)
    for triangle in range(len(twins)):
        for edge in range(3):
            other = np.uint32(max(twins[triangle, edge], 0) // 3)
            silhouette[triangle, edge] = facings[triangle] * facings[other] * windings[triangle, edge] != 1
    return silhouette


@kernel
def _mark_pairs(points: np.ndarray, start: int, end: int, margin: float, marks: np.ndarray) -> None:
    """Set bit 0 of a pixel if the edge passes to its right, bit 1 if below it: whichever way is more across it."""
    a, b, c = _line(points, start, end)
    axis = 0 if abs(a) >= abs(b) else 1
    across, along = (a, b) if axis == 0 else (b, a)
    first, last = 0.0, marks.shape[axis] - 1.0
    w0, w1 = points[start, 3], points[end, 3]
    if not (np.isfinite(a + b + c) and across != 0 and max(w0, w1) > 0):
        return
    if min(w0, w1) > 0:
        one, other = points[start, 1 - axis] / w0, points[end, 1 - axis] / w1
        first, last = (
            min(max(first, min(one, other) - margin), last + 1),
            max(min(last, max(one, other) + margin), -1),
        )
    for line in range(int(np.ceil(first)), int(np.floor(last)) + 1):
        place = -(along * line + c) / across
        for nudged in (place - margin, place + margin):
            if 0 <= nudged < marks.shape[1 - axis] - 1:
                if axis == 0:
                    marks[line, int(nudged)] |= 1
                else:
                    marks[int(nudged), line] |= 2


@kernel
def _walk(
    mesh: tuple[np.ndarray, ...], triangle: int, column: int, row: int, step_x: int, step_y: int, longest: int
) -> tuple[float, int, int]:
    """The depth and the vertices of the silhouette edge met within one step; an infinite depth if there is none."""
    points, triangles, twins, facings, silhouette = mesh
    if triangle < 0:
        return np.inf, 0, 0
    for _ in range(longest):
        reach, exit_edge, steep = np.inf, 0, False
        for edge in range(3):
            a, b, c = _line(points, triangles[triangle, (edge + 1) % 3], triangles[triangle, (edge + 2) % 3])
            slope = a * step_x + b * step_y
            distance = -(a * column + b * row + c) / slope
            if slope * facings[triangle] < 0 and distance < reach:
                reach, exit_edge, steep = distance, edge, abs(a) >= abs(b)
        if reach > 1:
            break
        if silhouette[triangle, exit_edge]:
            if steep != (step_x != 0):
                break
            start, end = triangles[triangle, (exit_edge + 1) % 3], triangles[triangle, (exit_edge + 2) % 3]
            axis, line = (1, row) if steep else (0, column)
            before, after = points[start, axis] - line * points[start, 3], points[end, axis] - line * points[end, 3]
            depth = (points[start, 2] * after - points[end, 2] * before) / (
                points[start, 3] * after - points[end, 3] * before
            )
            return (depth if np.isfinite(depth) else np.inf), start, end
        triangle = twins[triangle, exit_edge] // 3
    return np.inf, 0, 0


@kernel
def _find(
    points: np.ndarray,
    triangles: np.ndarray,
    twins: np.ndarray,
    windings: np.ndarray,
    ids: np.ndarray,
    margin: float,
    longest: int,
) -> np.ndarray:
    height, width = ids.shape
    facings = _facings(points, triangles)
    silhouette = _silhouette_edges(twins, windings, facings)
    mesh = points, triangles, twins, facings, silhouette
    marks = np.zeros((height, width), np.uint8)
    for triangle in range(len(triangles)):
        for edge in range(3):
            if silhouette[triangle, edge] and twins[triangle, edge] < 3 * triangle + edge:
                _mark_pairs(
                    points, triangles[triangle, (edge + 1) % 3], triangles[triangle, (edge + 2) % 3], margin, marks
                )
    marked = np.flatnonzero(marks)
    found = np.empty((2 * len(marked), 4), np.int64)
    count = 0
    for pixel in marked:
        row, column = divmod(pixel, width)
        for axis in range(2):
            x, y = 1 - axis, axis
            if not marks[row, column] & (1 << axis) or ids[row, column] == ids[row + y, column + x]:
                continue
            here = _walk(mesh, ids[row, column], column, row, x, y, longest)
            there = _walk(mesh, ids[row + y, column + x], column + x, row + y, -x, -y, longest)
            if min(here[0], there[0]) == np.inf:
                continue
            neighbour = pixel + y * width + x
            inner, outer, nearer = (pixel, neighbour, here) if here[0] <= there[0] else (neighbour, pixel, there)
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = inner, outer, nearer[1], nearer[2]
            count += 1
    return found[:count]
