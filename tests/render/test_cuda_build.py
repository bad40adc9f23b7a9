import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from playerface_render import RenderError
from playerface_render.cuda import build
from playerface_render.cuda.build import build_library
from playerface_render.cuda.extension import Extension


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Puts a slow stand-in in nvcc's place, which knows no sm_1, and counts its runs."""
    nvcc, log = tmp_path / "bin" / "nvcc", tmp_path / "log"
    nvcc.parent.mkdir()
    nvcc.write_text(
        f"#!{sys.executable}\n"
        "import sys, time\n"
        f"open({str(log)!r}, 'a').write('x')\n"
        "print('half', end=' ', file=open(sys.argv[-1], 'w'), flush=True)\n"
        "if '-arch=sm_1' in sys.argv: sys.exit('unknown architecture')\n"
        "time.sleep(0.2)\n"
        "open(sys.argv[-1], 'a').write('and half')\n"
    )
    nvcc.chmod(0o755)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    return lambda: len(log.read_text())


def test_ranks_that_start_together_compile_once_and_all_see_the_whole_library(compilations):
    with ThreadPoolExecutor(4) as ranks:
        contents = set(ranks.map(lambda _: build_library(90).read_text(), range(4)))
    assert contents == {"half and half"}
    assert compilations() == 1


def test_a_changed_header_is_compiled_again(compilations, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SOURCES", shutil.copytree(build.SOURCES, tmp_path / "csrc"))
    first = build_library(90)
    (tmp_path / "csrc" / "skinning.cuh").write_text("changed")
    assert build_library(90) != first
    assert compilations() == 2


def test_a_failed_build_quotes_the_compiler_and_leaves_no_library(compilations, tmp_path):
    with pytest.raises(RenderError, match="unknown architecture"):
        build_library(1)
    assert not list(tmp_path.rglob("*.so"))


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(RenderError, match="set CUDA_HOME"):
        build_library(90)


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs nvcc")
def test_the_real_library_loads_and_reports_a_device_that_does_not_exist():
    extension = Extension(build_library(90))
    with pytest.raises(RenderError, match="cannot run on cuda"):
        extension.check_device(torch.cuda.device_count())
