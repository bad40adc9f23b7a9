"""Which triangle is nearest at each pixel's centre: a z-buffer, filled in spans between homogeneous edges."""

import numpy as np
import torch
from torch import Tensor

from playerface_render.raster.cpu.threads import as_array, kernel, run_jobs
from playerface_render.raster.limits import BOX_MARGIN, SMALLEST_AREA


def find_visible(points: Tensor, triangles: Tensor, height: int, width: int) -> Tensor:
    """Triangle ids [B, H, W] for `points` in pixel space, on any device: the work is done on the CPU."""
    vertices, corners = as_array(points), as_array(triangles)
    ids = np.empty((len(points), height, width), np.int32)
    # A batch too small to keep the threads busy is split into bands of rows.
    bands = min(max(1, torch.get_num_threads() // len(points)), height)

    def draw(job: int) -> None:
        item, band = divmod(job, bands)
        top, bottom = height * band // bands, height * (band + 1) // bands
        _draw_band(vertices[item], corners, top, BOX_MARGIN, SMALLEST_AREA, ids[item, top:bottom])

    run_jobs(draw, len(points) * bands)
    return torch.from_numpy(ids).to(points.device)


@kernel
def _pixel_boxes(points: np.ndarray, top: int, bottom: int, width: int, margin: float) -> np.ndarray:
    """Each vertex's (first column, first row, last column, last row); a triangle's box is the union of three."""
    boxes = np.empty((len(points), 4), np.int32)
    for vertex in range(len(points)):
        w = points[vertex, 3]
        x, y = points[vertex, 0] / w, points[vertex, 1] / w
        if w > 0 and np.isfinite(x + y):
            boxes[vertex, 0] = np.ceil(min(max(x - margin, 0), width))
            boxes[vertex, 1] = np.ceil(min(max(y - margin, top), bottom))
            boxes[vertex, 2] = np.floor(min(max(x + margin, -1), width - 1))
            boxes[vertex, 3] = np.floor(min(max(y + margin, top - 1), bottom - 1))
        else:  # A triangle that passes the camera can reach any pixel.
            boxes[vertex, 0], boxes[vertex, 1], boxes[vertex, 2], boxes[vertex, 3] = 0, top, width - 1, bottom - 1
    return boxes


@kernel
def _edge(a: float, b: float, c: float, volume: float) -> tuple[float, float, float, bool]:
    """What `_narrow` needs of an edge; the last is whether the triangle lies to its right."""
    if a == 0:  # A level edge, tilted so slightly that it keeps or drops each row whole.
        a = np.copysign(1e-200, volume)
    return b, c, -1 / a, (a > 0) == (volume > 0)


@kernel
def _narrow(span: tuple[float, float], edge: tuple[float, float, float, bool], row: int) -> tuple[float, float]:
    """The part of a row's span of columns that is on the inner side of an edge."""
    b, c, inverse, bounds_left = edge
    column = (b * row + c) * inverse
    low, high = column if bounds_left else -np.inf, np.inf if bounds_left else column
    return low if low > span[0] else span[0], high if high < span[1] else span[1]


@kernel
def _key(depth: float, triangle: int) -> int:
    """Depth and id in one integer, so that the depth test is a minimum and not a branch."""
    return int((depth if abs(depth) <= 1 else 1.0) * 2.0**31) << 31 | (triangle + 1)


@kernel
def _draw_band(
    points: np.ndarray, triangles: np.ndarray, top: int, margin: float, smallest: float, ids: np.ndarray
) -> None:
    rows, width = ids.shape
    nearest = np.full((rows, width), _key(1.0, -1))  # No triangle, at the far plane.
    boxes = _pixel_boxes(points, top, top + rows, width, margin)
    for triangle in range(len(triangles)):
        i, j, k = (
            np.uint32(triangles[triangle, 0]),
            np.uint32(triangles[triangle, 1]),
            np.uint32(triangles[triangle, 2]),
        )
        left, right = min(boxes[i, 0], boxes[j, 0], boxes[k, 0]), max(boxes[i, 2], boxes[j, 2], boxes[k, 2])
        first, last = min(boxes[i, 1], boxes[j, 1], boxes[k, 1]), max(boxes[i, 3], boxes[j, 3], boxes[k, 3])
        if left > right or first > last:
            continue
        x0, y0, z0, w0 = points[i, 0], points[i, 1], points[i, 2], points[i, 3]
        x1, y1, z1, w1 = points[j, 0], points[j, 1], points[j, 2], points[j, 3]
        x2, y2, z2, w2 = points[k, 0], points[k, 1], points[k, 2], points[k, 3]
        if max(z0 + w0, z1 + w1, z2 + w2) < 0 or max(w0, w1, w2) <= 0:
            continue
        # Without fast maths, two triangles get exactly opposite values on their shared edge: no cracks.
        a0, b0, c0 = y1 * w2 - w1 * y2, w1 * x2 - x1 * w2, x1 * y2 - y1 * x2
        a1, b1, c1 = y2 * w0 - w2 * y0, w2 * x0 - x2 * w0, x2 * y0 - y2 * x0
        a2, b2, c2 = y0 * w1 - w0 * y1, w0 * x1 - x0 * w1, x0 * y1 - y0 * x1
        volume = c0 * w0 + c1 * w1 + c2 * w2
        if not abs(volume) > smallest * abs(w0 * w1 * w2):
            continue
        scale = 1 / volume
        depth_a, depth_b = (a0 * z0 + a1 * z1 + a2 * z2) * scale, (b0 * z0 + b1 * z1 + b2 * z2) * scale
        depth_c = (c0 * z0 + c1 * z1 + c2 * z2) * scale
        edge0, edge1, edge2 = _edge(a0, b0, c0, volume), _edge(a1, b1, c1, volume), _edge(a2, b2, c2, volume)
        for row in range(first, last + 1):
            span = _narrow(_narrow(_narrow((float(left), float(right)), edge0, row), edge1, row), edge2, row)
            start, end = int(np.ceil(min(span[0] - margin, width))), int(np.floor(max(span[1] + margin, -1)))
            y, row_depth = np.uint32(row - top), depth_b * row + depth_c
            # Two at a time, the last perhaps twice: most spans then take one turn, which the CPU can predict.
            while start <= end:
                for x in (np.uint32(start), np.uint32(min(start + 1, end))):
                    nearest[y, x] = min(nearest[y, x], _key(depth_a * x + row_depth, triangle))
                start += 2
    for row in range(rows):
        for column in range(width):
            ids[row, column] = (nearest[row, column] & 0x7FFFFFFF) - 1
