"""Marks for the tests that need a GPU."""

import pytest
import torch

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
on_a_gpu = pytest.param("cuda", marks=[pytest.mark.gpu, needs_gpu])
