"""Triangles to pixels: visibility, barycentrics, interpolation and antialiasing."""
