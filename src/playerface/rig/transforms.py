"""Affine transforms as [..., 3, 4] matrices that act on column vectors."""

import torch
from torch import Tensor


def rotation(angles: Tensor) -> Tensor:
    """[..., 3] radians about x, y and z to [..., 3, 3]. Right-handed; y is applied first, then x, then z."""
    (cx, cy, cz), (sx, sy, sz) = angles.cos().unbind(-1), angles.sin().unbind(-1)
    entries = (
        *(cz * cy - sz * sx * sy, -sz * cx, cz * sy + sz * sx * cy),
        *(sz * cy + cz * sx * sy, cz * cx, sz * sy - cz * sx * cy),
        *(-cx * sy, sx, cx * cy),
    )
    return torch.stack(entries, -1).unflatten(-1, (3, 3))


def about(pivot: Tensor, linear: Tensor, translation: Tensor) -> Tensor:
    """Applies `linear` about `pivot`, then translates."""
    offset = (pivot + translation)[..., None] - linear @ pivot[..., None]
    return torch.cat([linear, offset], -1)


def compose(outer: Tensor, inner: Tensor) -> Tensor:
    product = outer[..., :3] @ inner
    return torch.cat([product[..., :3], product[..., 3:] + outer[..., 3:]], -1)
