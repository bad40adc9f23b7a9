"""Compiling kernels and running them side by side.

Numba's own thread pools abort after a fork or fight PyTorch's. So kernels are serial and release the
GIL, and Python threads share out the work; the result never depends on how many there are.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call. A kernel calls none from another file: the cache would not notice that file change."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "forceinline": True}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the home folder can be written.
        return numba.njit(function, **options)


def as_array(tensor: Tensor) -> np.ndarray:
    """Always contiguous, so that each kernel has one signature to compile and to cache."""
    return tensor.detach().cpu().contiguous().numpy()


def run_jobs(job: Callable[[int], Any], count: int) -> list[Any]:
    """`job(0)` to `job(count - 1)`, on as many threads as PyTorch has been given."""
    threads = torch.get_num_threads()
    if min(threads, count) <= 1:
        return [job(index) for index in range(count)]
    return list(_pool(threads, os.getpid()).map(job, range(count)))


@lru_cache(maxsize=1)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="playerface-render")
