"""Which triangle is nearest at each pixel's centre: a z-buffer over homogeneous edge functions."""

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
def _draw_band(
    points: np.ndarray, triangles: np.ndarray, top: int, margin: float, smallest: float, ids: np.ndarray
) -> None:
    rows, width = ids.shape
    ids[:] = -1
    nearest = np.ones((rows, width))  # The far plane.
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
        for row in range(first, last + 1):
            r0, r1, r2 = b0 * row + c0, b1 * row + c1, b2 * row + c2
            y = np.uint32(row - top)
            for column in range(left, right + 1):
                x = np.uint32(column)
                e0, e1, e2 = (a0 * column + r0) * scale, (a1 * column + r1) * scale, (a2 * column + r2) * scale
                depth = e0 * z0 + e1 * z1 + e2 * z2
                wins = (min(e0, e1, e2, depth + 1) >= 0) & (depth < nearest[y, x])
                nearest[y, x] = depth if wins else nearest[y, x]
                ids[y, x] = triangle if wins else ids[y, x]
