"""What a game ships in order to apply any character file at run time. docs/engines.md says how it does that."""

import re
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from playerface.rig.dressing import dressed
from playerface.rig.gltf_file import GlbFile
from playerface.rig.gltf_material import add_material
from playerface.rig.gltf_mesh import Figure, add_mesh, expression_shapes
from playerface.rig.gltf_skin import add_skin
from playerface.rig.kit_table import Hairstyle, identity_morphs, trait_morphs, write_table
from playerface.rig.rig import Rig

_LAYER_PICTURES = ("skin_lips_brows", "iris_hair_gloss", "detail")


class Kit(NamedTuple):
    glb: Path
    table: Path
    textures: Path  # a folder


@torch.no_grad()
def write_kit(rig: Rig, glb: Path) -> Kit:
    """The neutral rig with a morph target for each trait's shape, and a mesh for each hairstyle's locks."""
    kit = Kit(glb, glb.with_suffix(".table.json"), glb.with_suffix(".textures"))
    kit.textures.mkdir(parents=True, exist_ok=True)
    file, neutral = GlbFile(), rig.neutral()
    skin = add_skin(file, rig, rig.skeleton.pivots)
    head_material, hair_material = add_material(file, "character", rig, neutral), None
    own_layers = _write_layers(kit, "head", rig)

    hairstyles = {name: Hairstyle(None, None, own_layers) for name in rig.hairstyle_names[:1]}
    scalps = {}
    for name in rig.hairstyle_names[1:]:
        worn, scalp, node = dressed(rig, name), f"scalp_{name}", None
        scalps[scalp] = worn.mesh.rest[: len(rig.mesh.rest)] - rig.mesh.rest
        locks = torch.arange(len(worn.mesh.triangles)) >= len(rig.mesh.triangles)
        if locks.any():
            node = f"hair_{name}"
            # Every style's locks have the same corner of the texture.
            hair_material = hair_material or add_material(file, "hair", worn, neutral)
            add_mesh(file, node, worn, locks, _without_traits(worn), skin, hair_material)
        hairstyles[name] = Hairstyle(scalp if scalps[scalp].any() else None, node, _write_layers(kit, name, worn))

    head = _without_traits(rig)
    identities = dict(zip(identity_morphs(rig), rig.morphs.shapes, strict=True)) if rig.morphs else {}
    head = head._replace(morphs={**expression_shapes(rig), **head.morphs, **scalps, **identities})
    add_mesh(file, "character", rig, torch.ones(len(rig.mesh.triangles), dtype=torch.bool), head, skin, head_material)
    file.save(glb)
    marked = enumerate(rig.trait_names[trait] for trait in rig.traits.marking.tolist())
    marks = [_write_picture(kit, f"mark_{name}", rig.traits.texels[index]) for index, name in marked]
    write_table(kit.table, rig, own_layers, marks, hairstyles)
    return kit


def _without_traits(rig: Rig) -> Figure:
    """With every trait at 0, a morph's weight is the trait's own amount. Some engines clamp negative weights."""
    traits, names = rig.traits, trait_morphs(rig).values()
    defaults = traits.defaults[traits.shaping]
    positions = rig.mesh.rest - torch.tensordot(defaults, traits.shapes, 1)
    return Figure(
        positions, dict(zip(names, traits.shapes, strict=True)), dict(zip(names, defaults.tolist(), strict=True))
    )


def _write_layers(kit: Kit, name: str, rig: Rig) -> list[str]:
    pictures = zip(_LAYER_PICTURES, np.split(rig.surface.texels, len(_LAYER_PICTURES), -1), strict=True)
    return [_write_picture(kit, f"{name}_{contents}", rgb[..., ::-1]) for contents, rgb in pictures]


def _write_picture(kit: Kit, name: str, picture: NDArray[np.uint8]) -> str:
    """Gives its path from the table's folder. The name comes from a rig file, so it must not hold a path."""
    path = kit.textures / (re.sub(r"\W", "_", name) + ".png")
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    return path.relative_to(kit.table.parent).as_posix()
