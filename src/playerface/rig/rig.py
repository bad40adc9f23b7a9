"""A character's head, and how parameters deform it."""

import math
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from playerface.bundle import fingerprint
from playerface.rig.anchors import Anchors
from playerface.rig.arkit import ArkitShapes
from playerface.rig.colours import AVERAGE_COLOURS
from playerface.rig.hair import Hairstyles
from playerface.rig.mesh import Mesh
from playerface.rig.morphs import IdentityMorphs
from playerface.rig.params import COLOUR_NAMES, NEUTRAL_SLIDER, POSE_SIZE, FaceParams
from playerface.rig.skeleton import Skeleton
from playerface.rig.source import Source
from playerface.rig.surface import Surface
from playerface.rig.traits import AVERAGE_FACE, Traits
from playerface.rig.transforms import about, compose, rotation
from playerface_data.landmarks import COUNT, five_points
from playerface_render import skin

ROTATION_RANGE = math.pi / 2
# In distances between the eyes. The aligned frame is 3.75 of them wide, and its camera stands 15 away.
TRANSLATION_RANGE = (1.05, 1.05, 4.5)


@dataclass(frozen=True)
class Description:
    name: str
    slider_names: list[str]
    expression_names: list[str]
    licences: list[str]
    trait_names: list[str] = field(default_factory=list)
    hairstyle_names: list[str] = field(default_factory=list)  # the first is the head's own hair
    colours: list[list[float]] = field(default_factory=list)  # an imported character's own
    joint_names: list[str] = field(default_factory=list)  # only where the bones are a studio's own
    morph_names: list[str] = field(default_factory=list)  # of its identity morphs


class Rig(nn.Module):
    colour_names = COLOUR_NAMES
    identity_modes: Tensor  # [K, sliders]: ways in which people differ, each one standard deviation; K may be 0
    shapes: Tensor  # [expressions + traits that have a shape + identity morphs, V, 3]
    free: Tensor  # [sliders] bool
    rest_five_points: Tensor  # [5, 3]
    translation_range: Tensor  # [3] metres

    def __init__(
        self,
        description: Description,
        mesh: Mesh,
        skeleton: Skeleton,
        anchors: Anchors,
        surface: Surface,
        identity_modes: Tensor,
        traits: Traits | None = None,
        hairstyles: Hairstyles | None = None,
        arkit: ArkitShapes | None = None,
        morphs: IdentityMorphs | None = None,
        source: Source | None = None,
    ) -> None:
        super().__init__()
        self.description = description
        self.name = description.name
        self.slider_names = description.slider_names
        self.expression_names = description.expression_names
        self.trait_names, self.hairstyle_names = description.trait_names, description.hairstyle_names
        self.mesh, self.skeleton, self.anchors, self.surface = mesh, skeleton, anchors, surface
        self.morphs = morphs
        self.register_buffer("identity_modes", identity_modes, persistent=False)
        self.fingerprint = fingerprint(dict(self.named_buffers()))
        # These go by name and are outside the fingerprint, so a rig can gain some and still open its characters.
        self.traits, self.hairstyles = traits or Traits.none(len(mesh.rest)), hairstyles
        self.arkit, self.source = arkit, source
        shapes = [mesh.blendshapes, self.traits.shapes, *([morphs.shapes] if morphs else [])]
        self.register_buffer("shapes", torch.cat(shapes), persistent=False)

        five = torch.from_numpy(five_points(anchors.points(mesh.rest[anchors.vertices])[:COUNT].numpy()))
        self.eye_distance = float((five[0] - five[1]).norm())
        effects = torch.cat([skeleton.drives.flatten(1), *(morphs.ends if morphs else [])], 1)
        self.register_buffer("free", effects.ne(0).any(1), persistent=False)
        self.register_buffer("rest_five_points", five, persistent=False)
        self.register_buffer("translation_range", torch.tensor(TRANSLATION_RANGE) * self.eye_distance, persistent=False)

    @property
    def face_centre(self) -> Tensor:
        """The pose rotates about this point, so that a turned face stays about aligned."""
        return self.rest_five_points.mean(0)

    def neutral(self, batch: int = 1) -> FaceParams:
        rest = self.mesh.rest
        return FaceParams(
            identity=rest.new_full((batch, len(self.slider_names)), NEUTRAL_SLIDER),
            expression=rest.new_zeros(batch, len(self.expression_names)),
            pose=rest.new_zeros(batch, POSE_SIZE),
            colours=rest.new_tensor(self.description.colours or AVERAGE_COLOURS).repeat(batch, 1, 1),
            traits=self.traits.defaults.repeat(batch, 1),
        )

    def average(self, params: FaceParams, amount: float = 1.0) -> FaceParams:
        """`params` without this much of an imported head's own proportions."""
        chosen = torch.tensor([name == AVERAGE_FACE for name in self.trait_names], dtype=torch.bool)
        return params._replace(traits=params.traits.masked_fill(chosen.to(params.traits.device), amount))

    def vertices(
        self, params: FaceParams, skinning: str = "auto", subset: Tensor | None = None, pivot_depth: float = 0.0
    ) -> Tensor:
        """[B, V, 3] in metres, or only those in `subset`. The pose turns `pivot_depth` behind the face."""
        mesh = self.mesh
        chosen = slice(None) if subset is None else subset
        identity, expression, pose = (values.to(mesh.rest.dtype) for values in params[:3])
        with torch.autocast(mesh.rest.device.type, enabled=False):
            turn = rotation(pose[:, 3:] * ROTATION_RANGE)
            pivot = self.face_centre - F.pad(pose.new_full((1,), pivot_depth), (2, 0))
            placed = about(pivot, turn, pose[:, :3] * self.translation_range)
            transforms = compose(placed[:, None], self.skeleton(identity))
            reshaping = (params.traits.to(identity) - self.traits.defaults)[:, self.traits.shaping]
            return skin(
                mesh.rest[chosen],
                self.shapes[:, chosen],
                torch.cat([expression, reshaping, *([self.morphs(identity)] if self.morphs else [])], 1),
                mesh.joints[chosen],
                mesh.weights[chosen],
                transforms,
                skinning,
            )
