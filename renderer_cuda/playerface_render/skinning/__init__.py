"""Blendshapes and linear blend skinning."""
