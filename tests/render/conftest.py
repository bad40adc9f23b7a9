import shutil
import subprocess
from pathlib import Path

import pytest

from playerface_render.announce import announce
from playerface_render.cuda import extension
from playerface_render.cuda.build import SOURCES
from playerface_render.raster.backends import choose_backend


@pytest.fixture(autouse=True)
def forgotten_choices():
    """Back ends are chosen and logged once in a process; each test starts and leaves a clean slate."""
    caches = announce, choose_backend, extension.runs_on
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.fixture(scope="session")
def emulated_extension(tmp_path_factory):
    if shutil.which("g++") is None:
        pytest.skip("needs g++")
    library = tmp_path_factory.mktemp("extension") / "emulated.so"
    source = Path(__file__).with_name("emulated_warp.cpp")
    subprocess.run(["g++", "-O1", "-std=c++17", "-shared", "-fPIC", f"-I{SOURCES}", source, "-o", library], check=True)
    return extension.Extension(library)


@pytest.fixture
def emulated_gpu(emulated_extension, monkeypatch):
    """The extension on CPU tensors: all of the glue and of the kernels, with only the launch replaced."""
    monkeypatch.setattr(extension, "load_for", lambda device: emulated_extension)
