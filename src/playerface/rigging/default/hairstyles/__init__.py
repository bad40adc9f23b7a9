"""The default character's hairstyles. Lengths are millimetres."""

from playerface.rigging.default.hairstyles.build import HAIRSTYLE_NAMES, build_hairstyles

__all__ = ["HAIRSTYLE_NAMES", "build_hairstyles"]
