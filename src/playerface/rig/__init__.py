"""A character: its sliders, expressions and colours, and how they become vertices, pictures and files."""

from playerface.rig.dressing import dressed
from playerface.rig.gltf import write_glb
from playerface.rig.lighting import random_lighting
from playerface.rig.params import FaceParams
from playerface.rig.people import plausible_colours, random_faces
from playerface.rig.renderer import CharacterRenderer, Rendering
from playerface.rig.rig import Rig
from playerface.rig.storage import load_rig, save_rig

__all__ = [
    "CharacterRenderer",
    "FaceParams",
    "Rendering",
    "Rig",
    "dressed",
    "load_rig",
    "plausible_colours",
    "random_faces",
    "random_lighting",
    "save_rig",
    "write_glb",
]
