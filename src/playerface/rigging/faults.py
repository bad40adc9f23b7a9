"""What is wrong with a rig, found by moving it."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from scipy.spatial import KDTree
from torch import Tensor

from playerface.rig import CharacterRenderer, FaceParams, Rig
from playerface.rig.mesh import Piece
from playerface.rigging.expressions import EYE_CLOSE, JAW_OPEN
from playerface.rigging.head import MIRROR
from playerface.rigging.sweeps import slider_ends
from playerface_data.parts import Part

_SIZE, _TOGETHER, _MOST_NAMED = 256, 32, 8
_STILL, _LEAST_JAW_DROP, _MOST_ASYMMETRY = 2e-5, 0.002, 0.002  # metres
_MOST_EYE_IN_BLINK, _MOST_FOLDED = 0.25, 0.002  # shares of the open eyes, and of the face that shows
_MOST_TEETH = 25  # pixels
_FACE_RADIUS = 1.6  # in distances between the eyes
_PAINTED = {"lips": Part.LOWER_LIP, "brows": Part.LEFT_BROW, "hair": Part.HAIR}


class Fault(NamedTuple):
    text: str
    serious: bool = False

    def __str__(self) -> str:
        return f"{'error' if self.serious else 'warning'}: {self.text}"


@torch.no_grad()
def find_faults(rig: Rig) -> list[Fault]:
    """A serious fault spoils every character; the rest spoil some."""
    if not all(values.isfinite().all() for values in rig.buffers() if values.is_floating_point()):
        return [Fault("it holds numbers that are not finite", serious=True)]
    renderer = CharacterRenderer(rig)
    return [*_of_the_mesh(rig), *_of_expressions(renderer), *_of_sliders(renderer)]


def _of_the_mesh(rig: Rig) -> Iterator[Fault]:
    mesh = rig.mesh
    if (mesh.weights.sum(1) - 1).abs().max() > 1e-3:
        yield Fault("some vertices' weights do not sum to 1", serious=True)
    if Piece.EYE not in mesh.pieces:
        yield Fault("no eyeballs were found, so the eyes stretch as skin does; name them under `pieces:`")
    face = mesh.rest[_on_face(rig)].numpy()
    if len(face) and (miss := KDTree(face).query(face * MIRROR)[0].mean()) > _MOST_ASYMMETRY:
        yield Fault(f"the face is {1000 * miss:.1f} mm from symmetric, so paired bones may miss on its right")
    for name, part in _PAINTED.items():
        if part not in rig.surface.label_texels:
            yield Fault(f"no {name} could be told from the skin, so that colour has no effect")


def _of_expressions(renderer: CharacterRenderer) -> Iterator[Fault]:
    rig = renderer.rig
    yield from _naming("expressions that move nothing", rig.expression_names, _is_still(rig.mesh.blendshapes))
    faces = rig.neutral(3)
    faces.expression[1, EYE_CLOSE] = faces.expression[2, JAW_OPEN] = 1
    drawn = renderer(faces, _SIZE, parts=True)
    assert drawn.parts is not None
    opened, shut, _ = ((drawn.parts == Part.LEFT_EYE) | (drawn.parts == Part.RIGHT_EYE)).sum((1, 2))
    if opened == 0:
        yield Fault("no eye shows from the front", serious=True)
    elif shut > _MOST_EYE_IN_BLINK * opened:
        yield Fault(f"eye_close leaves {shut / opened:.0%} of the eyes showing")
    lower_lip = rig.anchors.points(rig.vertices(faces, subset=rig.anchors.vertices))[:, 57, 1]
    if lower_lip[0] - lower_lip[2] < _LEAST_JAW_DROP:
        yield Fault("jaw_open does not lower the lower lip; check its morphs and the mouth's landmarks")


def _of_sliders(renderer: CharacterRenderer) -> Iterator[Fault]:
    rig, (ends, captions) = renderer.rig, slider_ends(renderer.rig)
    rest, triangles = rig.mesh.rest[None], renderer.drawer.without_lashes.topology.triangles.long()
    shown = _shown_triangles(renderer, rest).flatten()
    pixels = shown[shown >= 0].bincount(minlength=len(triangles)) * _on_face(rig)[triangles].all(1)
    face, pixels = triangles[pixels > 0], pixels[pixels > 0]
    is_teeth = torch.cat([rig.mesh.pieces[triangles[:, 0]] == Piece.TEETH, torch.tensor([False])])

    def normals(vertices: Tensor) -> Tensor:
        first, second, third = vertices[:, face].unbind(2)
        return torch.linalg.cross(second - first, third - first)

    def examine(faces: FaceParams) -> Tensor:
        vertices = rig.vertices(faces)
        folded = (((normals(vertices) * normals(rest)).sum(-1) < 0) * pixels).sum(1) > _MOST_FOLDED * pixels.sum()
        teeth = is_teeth[_shown_triangles(renderer, vertices)].sum((1, 2)) - is_teeth[shown].sum()
        return torch.stack([_is_still(vertices - rest), folded, teeth > _MOST_TEETH])

    found = torch.cat([examine(ends.rows(slice(at, at + _TOGETHER))) for at in range(0, len(captions), _TOGETHER)], 1)
    for fault, among in zip(("move nothing", "fold the skin over", "bare the teeth"), found, strict=True):
        yield from _naming(f"slider ends that {fault}", captions, among)


def _shown_triangles(renderer: CharacterRenderer, vertices: Tensor) -> Tensor:
    clip, drawer = renderer.views["aligned"].camera.to_clip(vertices), renderer.drawer
    return drawer.rasteriser.rasterise(clip, drawer.without_lashes.topology, _SIZE).triangle_ids.long()


def _on_face(rig: Rig) -> Tensor:
    near = (rig.mesh.rest - rig.face_centre).norm(dim=-1) < _FACE_RADIUS * rig.eye_distance
    return near & (rig.mesh.pieces == Piece.SKIN)


def _is_still(offsets: Tensor) -> Tensor:
    return offsets.abs().amax((1, 2)) < _STILL


def _naming(fault: str, names: list[str], among: Tensor) -> Iterator[Fault]:
    if found := [name for name, is_among in zip(names, among, strict=True) if is_among]:
        more = f" and {len(found) - _MOST_NAMED} more" * (len(found) > _MOST_NAMED)
        yield Fault(f"{fault}: {', '.join(found[:_MOST_NAMED])}{more}")
