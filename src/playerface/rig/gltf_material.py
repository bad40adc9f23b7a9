"""A rig's layers, dyed with one character's colours, as a glTF material."""

from playerface.rig.gltf_file import GlbFile
from playerface.rig.params import FaceParams
from playerface.rig.rig import Rig
from playerface.rig.surface import EXPOSURE


def add_material(file: GlbFile, name: str, rig: Rig, params: FaceParams) -> int:
    colours, traits = params.colours.to(rig.mesh.rest), rig.traits
    albedo, gloss = rig.surface.dye(rig.surface.layers()[None], colours)
    if len(traits.marking):
        marked = (..., *traits.window_in(albedo.shape[-1]))
        amounts, pigments = params.traits.to(colours), rig.surface.pigments(colours)
        albedo[marked] = traits.mark(albedo[marked], traits.marks()[None], amounts, pigments)
    roughness = 0.85 - 0.8 * gloss[0, :, ::2, ::2]
    surface = {
        "baseColorTexture": {"index": file.add_texture(albedo[0].mul_(EXPOSURE))},
        "metallicRoughnessTexture": {"index": file.add_texture(roughness.expand(3, -1, -1))},
        "metallicFactor": 0,
    }
    return file.add("materials", name=name, pbrMetallicRoughness=surface, doubleSided=True)  # a lash is a flat strip
