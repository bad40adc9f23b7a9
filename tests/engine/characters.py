"""Characters to export, and where playerface itself puts their vertices."""

from dataclasses import replace

import numpy as np
import torch

from playerface.character.file import Character
from playerface.rig import Rig, dressed, random_faces
from playerface.rig.arkit import ARKIT_NAMES

MILLIMETRE = 1e-3
BLINK_AND_JAW = {"eyeBlinkLeft": 1, "eyeBlinkRight": 1, "jawOpen": 0.8}


def extreme(rig, hairstyle="waves", seed=0, textured=False):
    """Every slider is at one end or the other, so joints turn inside unevenly scaled parents."""
    random = torch.Generator().manual_seed(seed)
    face = random_faces(rig, 1, random)
    face.identity.bernoulli_(0.5, generator=random)
    face.traits.uniform_(generator=random)
    face.expression.zero_()
    face.pose.zero_()
    v, u = np.mgrid[0:1:256j, 0:1:256j]
    skin = np.dstack([100 + 60 * u, 128 + 30 * np.sin(20 * v), 150 - 50 * v, np.clip(600 * u - 150, 0, 255)])
    return Character(face, hairstyle, skin.astype(np.uint8) if textured else None)


def our_triangles(rig, character, morphs=None):
    """[T, 3, 3] by the code that training uses, with the named expressions and ARKit shapes as one blendshape."""
    worn = dressed(rig, character.hairstyle)
    shapes = torch.cat([worn.mesh.blendshapes, rig.arkit.dense(len(worn.mesh.rest))])
    weights = torch.tensor([float((morphs or {}).get(name, 0)) for name in [*rig.expression_names, *ARKIT_NAMES]])
    mesh = replace(worn.mesh, blendshapes=torch.tensordot(weights, shapes, 1)[None])
    mixed = Rig(worn.description, mesh, rig.skeleton, rig.anchors, worn.surface, rig.identity_modes, worn.traits)
    return mixed.vertices(character.params._replace(expression=torch.ones(1, 1)))[0, mesh.triangles].numpy()


def furthest(found, expected):
    assert found.shape == expected.shape
    return np.linalg.norm(found - expected, axis=-1).max()
