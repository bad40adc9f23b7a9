"""An upright model, its landmarks and its slider file become a rig."""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from playerface.errors import PlayerfaceError
from playerface.rig import Rig, load_rig
from playerface.rig.document.writing import as_glb
from playerface.rig.mesh import Piece
from playerface.rig.morphs import IdentityMorphs
from playerface.rig.source import Source
from playerface.rig.source_paint import encode_masks
from playerface.rig.surface import EXPOSURE
from playerface.rigging.autorig import rig_head
from playerface.rigging.bones import SLIDER_NAMES
from playerface.rigging.expressions import EXPRESSION_NAMES
from playerface.rigging.head import Floats, Head, Ints
from playerface.rigging.modes import identity_modes
from playerface.rigging.studio.atlas import pack_atlas
from playerface.rigging.studio.bust import Bust, cut_bust
from playerface.rigging.studio.masks import find_masks
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.own_bones import own_bones
from playerface.rigging.studio.pieces import named_pieces
from playerface.rigging.studio.search import FaceSearch, close_up
from playerface.rigging.studio.slider_file import Slider, SliderFile
from playerface.rigging.studio.starter import completed
from playerface.rigging.studio.traits import borrowed_traits
from playerface.rigging.studio.transfer import transferred


def pieces_and_bald(model: Model, file: SliderFile) -> tuple[Ints, Ints]:
    """The pieces that names tell, and the triangles to look at: a fringe would hide the brows."""
    names = {*map(model.name, np.unique(model.nodes)), *(one.get("name") for one in model.document.all("materials"))}
    _require_known("pieces", file.pieces.keys() - names, "mesh or material")
    pieces = named_pieces(model, {name: Piece[piece.upper()] for name, piece in file.pieces.items()})
    return pieces, model.triangles[model.solid & (pieces[model.triangles[:, 0]] != Piece.HAIR)]


def build_rig(name: str, model: Model, landmarks: Floats, file: SliderFile, search: FaceSearch) -> Rig:
    pieces, bald = pieces_and_bald(model, file)
    view, donor = close_up(model, bald), load_rig()
    on_surface = view.on_surface(landmarks)
    bust = cut_bust(model, pieces, on_surface)
    file = completed(file, model, bust)
    sliders = file.sliders or {}
    _check(file, model)

    shape = model.vertices[bust.origins], bust.triangles, bust.pieces[bust.origins]
    expressions = np.zeros((len(EXPRESSION_NAMES), *shape[0].shape))
    mapped = np.isin(EXPRESSION_NAMES, [*(file.expressions or {})])
    for expression, weights in (file.expressions or {}).items():
        expressions[EXPRESSION_NAMES.index(expression)] = model.offsets(weights)[bust.origins]
    if not mapped.all():
        expressions[~mapped] = transferred(donor, donor.mesh.blendshapes.numpy()[~mapped], *shape, on_surface)
    head = Head(*shape, expressions, expressions[:0])

    masks, pigments = find_masks(model, bust.pieces, on_surface, *search.chances(view, landmarks))
    atlas = pack_atlas(model, bust, masks, pigments)
    bones = None if file.automatic_bones else own_bones(model, bust.origins, sliders)
    notice = model.document.json["asset"].get("copyright")
    rig = _with_sliders(
        rig_head(name, head, landmarks, atlas.surface, [str(notice)] * bool(notice), bones), model, bust, sliders
    )

    if file.automatic_bones:
        ranges = torch.tensor([sliders.get(slider, Slider()).range for slider in rig.slider_names])
        modes = F.pad(donor.identity_modes, (0, len(ranges) - len(SLIDER_NAMES))) / ranges * rig.free
    else:
        people = donor.neutral(len(donor.identity_modes))
        variations = donor.vertices(people._replace(identity=people.identity + donor.identity_modes)) - donor.mesh.rest
        modes = identity_modes(rig, transferred(donor, variations.numpy(), *shape, on_surface))

    dyed = [material for material, (shares, _) in masks.items() if material >= 0 and shares.any()]
    source = Source(
        glb=_as_tensor(as_glb(model.document)),
        slider_file=_as_tensor(file.text().encode()),
        landmarks=torch.tensor(landmarks, dtype=torch.float32),
        to_head=torch.tensor(model.frame, dtype=torch.float32),
        follows=torch.from_numpy(bust.follows).int(),
        dyed=torch.tensor(dyed, dtype=torch.long),
        encoded_masks=encode_masks([masks[material].shares for material in dyed]),
        pigments=torch.tensor(pigments, dtype=torch.float32),
        chart_materials=torch.from_numpy(atlas.materials),
        charts=torch.from_numpy(atlas.charts).float(),
    )
    trait_names, traits = borrowed_traits(rig, donor) if file.automatic_bones and file.traits else ([], None)
    colours = _colours_for(rig, source.pigments / EXPOSURE).tolist()
    description = replace(rig.description, trait_names=trait_names, colours=colours)
    return Rig(
        description, rig.mesh, rig.skeleton, rig.anchors, rig.surface, modes, traits, morphs=rig.morphs, source=source
    )


def _check(file: SliderFile, model: Model) -> None:
    expressions, sliders, morphs = file.expressions or {}, file.sliders or {}, set(model.morph_names)
    _require_known("expressions", expressions.keys() - EXPRESSION_NAMES, "expression")
    for name, weights in expressions.items():
        _require_known(f"expressions/{name}", weights.keys() - morphs, "morph")
    for name, slider in sliders.items():
        _require_known(f"sliders/{name}", slider.morphs.keys() - morphs, "morph")
        if file.automatic_bones and slider.bones:
            raise PlayerfaceError(f"sliders/{name}: the model's own bones need `automatic_bones: false`")
        if not (slider.bones or slider.morphs or (file.automatic_bones and name in SLIDER_NAMES)):
            raise PlayerfaceError(f"sliders/{name}: has no bones or morphs, and is not an automatic slider")
    if not file.automatic_bones and all(slider.locked for slider in sliders.values()):
        raise PlayerfaceError("sliders: none is free; add some, or set `automatic_bones: true`")


def _require_known(key: str, unknown: set[str], kind: str) -> None:
    if unknown:
        raise PlayerfaceError(f"{key}: there is no {kind} named {min(unknown)!r}")


def _with_sliders(rig: Rig, model: Model, bust: Bust, sliders: dict[str, Slider]) -> Rig:
    """Adds the sliders that drive morphs, and applies ranges and locks."""
    names = [*dict.fromkeys([*rig.slider_names, *sliders])]
    rows = [sliders.get(name, Slider()) for name in names]
    gains = torch.tensor([0.0 if row.locked else row.range for row in rows])[:, None, None]
    drives = F.pad(rig.skeleton.drives, (0, 0, 0, 0, 0, len(names) - len(rig.slider_names))) * gains
    morph_names, morphs = [*dict.fromkeys(morph for row in rows for morph in row.morphs)], None
    if morph_names:
        ends = torch.tensor([[row.morphs.get(morph, (0.0, 0.0)) for morph in morph_names] for row in rows]) * gains
        shapes = np.stack([model.offsets({morph: 1})[bust.origins] for morph in morph_names])
        morphs = IdentityMorphs(ends.permute(2, 0, 1).contiguous(), torch.from_numpy(shapes).float())
    description = replace(rig.description, slider_names=names, morph_names=morph_names)
    skeleton = replace(rig.skeleton, drives=drives)
    return Rig(description, rig.mesh, skeleton, rig.anchors, rig.surface, torch.zeros(0, len(names)), morphs=morphs)


def _colours_for(rig: Rig, pigments: Tensor) -> Tensor:
    """The inverse of `Surface.pigments`."""
    linear, offset = rig.surface.colour_map[..., :-1], rig.surface.colour_map[..., -1]
    change = torch.linalg.pinv(linear, rtol=1e-3) @ ((pigments.T - offset)[..., None] - linear @ pigments.T[..., None])
    return (pigments + change[..., 0].T).clamp(0.01, 1)


def _as_tensor(data: bytes) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)
