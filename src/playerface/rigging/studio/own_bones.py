"""The studio's own bones as the rig's skeleton."""

from difflib import SequenceMatcher

import numpy as np
import torch

from playerface.errors import PlayerfaceError
from playerface.rig.document.scene import node_parents
from playerface.rig.skeleton import CHANNELS, Skeleton
from playerface.rigging.autorig import Bones
from playerface.rigging.bones import MIRRORED_CHANNELS
from playerface.rigging.head import MIRROR, Ints
from playerface.rigging.joints import ROOT
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.slider_file import Slider
from playerface.rigging.weights import INFLUENCES

_TO_METRES = np.repeat([0.001, 1, 1], 3)
_MIRRORED_WITHIN = 0.003


def twin_of(model: Model, node: int) -> int | None:
    """The node at the mirror image of this one's place: itself on the midline."""
    pivots, name = model.pivots, model.name(node)
    near = np.flatnonzero(np.linalg.norm(pivots - pivots[node] * MIRROR, axis=1) < _MIRRORED_WITHIN).tolist()
    return max(
        near, key=lambda other: (other == node, SequenceMatcher(None, name, model.name(other)).ratio()), default=None
    )


def own_bones(model: Model, origins: Ints, sliders: dict[str, Slider]) -> Bones:
    """Only the bones that sliders move become joints; any other goes with the nearest of them above it."""
    reaches = [_reaches(model, name, slider) for name, slider in sliders.items()]
    moved, parents = {node for one in reaches for node in one}, node_parents(model.document)

    def moved_above(node: int | None) -> list[int]:
        """Nearest first, beginning with the node itself."""
        found = []
        while node is not None:
            found += [node] * (node in moved)
            node = parents.get(node)
        return found

    nodes = sorted(moved, key=lambda node: (len(moved_above(node)), node))
    joint_of = np.array(
        [1 + nodes.index(above[0]) if (above := moved_above(node)) else ROOT for node in range(len(model.pivots))]
    )
    drives = np.zeros((len(sliders), 1 + len(nodes), len(CHANNELS)), np.float32)
    for slider, one in enumerate(reaches):
        for node, reach in one.items():
            drives[slider, joint_of[node]] = reach
    skeleton = Skeleton(
        parents=torch.tensor([-1, *(int(joint_of[parents[node]]) if node in parents else ROOT for node in nodes)]),
        pivots=torch.from_numpy(np.r_[np.zeros((1, 3)), model.pivots[nodes]]).float(),
        drives=torch.from_numpy(drives),
    )

    bones, weights = model.influences()
    shares = np.zeros((len(origins), max(1 + len(nodes), INFLUENCES)))
    np.add.at(shares, (np.arange(len(origins))[:, None], joint_of[bones[origins]]), weights[origins])
    shares[~shares.any(1), ROOT] = 1
    indices = np.argsort(-shares, axis=1, kind="stable")[:, :INFLUENCES]
    kept = np.take_along_axis(shares, indices, 1)
    names = ["root", *map(model.name, nodes)]
    return Bones([*sliders], names, skeleton, np.where(kept > 0, indices, ROOT), kept / kept.sum(1, keepdims=True))


def _reaches(model: Model, name: str, slider: Slider) -> dict[int, np.ndarray]:
    nodes, reaches = [model.name(node) for node in range(len(model.pivots))], {}
    for bone, channels in slider.bones.items():
        if nodes.count(bone) != 1:
            raise PlayerfaceError(f"sliders/{name}: the model has {nodes.count(bone)} bones named {bone!r}")
        reach = _TO_METRES * [dict[str, float](channels.items()).get(channel, 0) for channel in CHANNELS]
        if slider.mirror:
            if (twin := twin_of(model, nodes.index(bone))) is None:
                raise PlayerfaceError(f"sliders/{name}: no bone lies at the mirror image of {bone!r}")
            reaches[twin] = reach * MIRRORED_CHANNELS
        reaches[nodes.index(bone)] = reach
    return reaches
