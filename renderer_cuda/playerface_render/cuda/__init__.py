"""Compiling, loading and calling our CUDA extension, whose sources are in csrc/."""
