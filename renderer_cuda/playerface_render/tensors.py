"""What every entry point asks of its tensors: the right shape, one device, and full precision."""

import torch
from torch import Tensor

from playerface_render.errors import RenderError


def require_shape(name: str, tensor: Tensor, *shape: int | str | tuple[int, ...]) -> None:
    """A number must match, a tuple lists the sizes allowed, and a letter stands for any size."""
    matches = tensor.ndim == len(shape) and all(
        isinstance(wanted, str) or (size in wanted if isinstance(wanted, tuple) else size == wanted)
        for size, wanted in zip(tensor.shape, shape, strict=True)
    )
    if not matches:
        sizes = (" or ".join(map(str, dict.fromkeys(size))) if isinstance(size, tuple) else str(size) for size in shape)
        raise RenderError(f"{name} must have the shape [{', '.join(sizes)}], not {list(tensor.shape)}.")


def require_one_device(**tensors: Tensor) -> None:
    if len({tensor.device for tensor in tensors.values()}) > 1:
        places = ", ".join(f"{name} on {tensor.device}" for name, tensor in tensors.items())
        raise RenderError(f"Move the tensors to one device with .to(device); found {places}.")


def full_precision(tensor: Tensor) -> Tensor:
    """Half precision cannot place a vertex within a pixel. Doubles stay, for gradient checks."""
    return tensor if tensor.dtype == torch.float64 else tensor.float()


def require_indices(name: str, indices: Tensor, count: int) -> None:
    """Values are checked on the CPU only: reading them from a GPU would stall it at every step."""
    if indices.is_floating_point():
        raise RenderError(f"{name} must be integers, not {indices.dtype}.")
    if indices.device.type == "cpu" and indices.numel() > 0:
        lowest, highest = map(int, indices.aminmax())
        if lowest < 0 or highest >= count:
            raise RenderError(f"{name} must lie in 0..{count - 1}, but run from {lowest} to {highest}.")
