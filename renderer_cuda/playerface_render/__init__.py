"""Tensors become pixels, differentiably."""
