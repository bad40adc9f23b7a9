"""Compiling the CUDA sources into a shared library: on first use, once, however many ranks start together."""

import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from playerface_render.announce import announce
from playerface_render.errors import RenderError

SOURCES = Path(__file__).parents[1] / "csrc"


def build_library(architecture: int) -> Path:
    """The library for a compute capability such as 90, compiled unless it is in the cache."""
    flags = ["-O3", "-std=c++17", "-shared", "-Xcompiler=-fPIC", f"-arch=sm_{architecture}"]
    digest = hashlib.sha256(repr((flags, platform.machine())).encode())
    for source in sorted(SOURCES.glob("*.cu*")):
        digest.update(source.read_bytes())
    folder = _cache_folder()
    library = folder / f"extension-sm_{architecture}-{digest.hexdigest()[:16]}.so"
    if library.exists():
        return library
    nvcc = _find_nvcc()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The lock spares repeated work; the rename keeps a half-written file unseen even where locks do not work.
        with FileLock(library.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder) as workspace:
            if not library.exists():
                announce(f"Compiling extension.cu for sm_{architecture} into {folder}.")
                unfinished = Path(workspace) / library.name
                command = [nvcc, *flags, str(SOURCES / "extension.cu"), "-o", str(unfinished)]
                result = subprocess.run(command, capture_output=True, text=True, check=False)
                if result.returncode != 0:
                    raise RenderError(
                        f"{nvcc} could not compile extension.cu: {(result.stderr + result.stdout).strip()}"
                    )
                unfinished.replace(library)
    except OSError as error:
        raise RenderError(f"Cannot build in {folder} ({error}). Set XDG_CACHE_HOME to a writable folder.") from error
    return library


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "playerface" / "cuda"


def _find_nvcc() -> str:
    home = os.environ.get("CUDA_HOME")
    for candidate in ([f"{home}/bin/nvcc"] if home else []) + ["nvcc", "/usr/local/cuda/bin/nvcc"]:
        if found := shutil.which(candidate):
            return found
    raise RenderError("nvcc was not found. Install the CUDA toolkit, then put nvcc on PATH or set CUDA_HOME.")
