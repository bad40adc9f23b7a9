"""A studio's own character becomes a rig."""

from playerface.rigging.studio.importing import front_landmarks, import_rig, with_landmarks

__all__ = ["front_landmarks", "import_rig", "with_landmarks"]
