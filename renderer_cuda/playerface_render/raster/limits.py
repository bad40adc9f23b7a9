"""Thresholds that the compiled kernels and their reference share.

Numba kernels take them as arguments: it would freeze a global into its cache and miss a change here.
"""

# Boxes and spans grow by this many pixels, so that rounding never drops a centre that lies on an edge.
BOX_MARGIN = 1e-9
# A triangle of fewer square pixels is not drawn, which bounds the gradients of barycentrics.
SMALLEST_AREA = 1e-7
# A walk between two neighbouring pixels that crosses more triangles than this is given up.
LONGEST_WALK = 64
