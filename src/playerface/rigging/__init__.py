"""A head mesh becomes a rig."""
