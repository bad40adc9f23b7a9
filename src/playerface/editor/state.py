"""What is being edited, and every change that the page can make to it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from playerface.character.file import Character, with_values
from playerface.character.fit import holding
from playerface.editor.history import History
from playerface.editor.workshop import Photo, Workshop
from playerface.errors import PlayerfaceError
from playerface.rig import FaceParams, Rig
from playerface.rigging.head import MIRROR, Floats
from playerface.rigging.studio import front_landmarks, with_landmarks
from playerface_data.landmarks import MIRRORED

Kind = Literal["identity", "colours", "traits"]


class Control(NamedTuple):
    """One slider, colour or trait."""

    kind: Kind
    name: str


@dataclass(frozen=True, eq=False)
class Draft:
    """Everything that undo brings back."""

    workshop: Workshop
    character: Character
    landmarks: Floats | None  # [68, 2] in metres; only an imported rig has them
    origin: Character  # what a reset returns to: the last character opened or fitted
    name: str = "character"
    photo: Photo | None = None
    locks: frozenset[Control] = frozenset()

    @property
    def rig(self) -> Rig:
        return self.workshop.rig

    def names(self, kind: Kind) -> list[str]:
        rig = self.rig
        return {"identity": rig.slider_names, "colours": list(rig.colour_names), "traits": rig.trait_names}[kind]

    def value(self, control: Control) -> Tensor:
        return getattr(self.character.params, control.kind)[0, self.names(control.kind).index(control.name)]

    def mask(self, controls: Iterable[Control]) -> FaceParams:
        mask = FaceParams(*(torch.zeros_like(values, dtype=torch.bool) for values in self.character.params))
        for kind, name in controls:
            getattr(mask, kind)[0, self.names(kind).index(name)] = True
        return mask

    def around_locks(self, params: FaceParams) -> FaceParams:
        return holding(self.mask(self.locks), self.character.params, params)

    @property
    def landmarks_moved(self) -> bool:
        """Since the rig was last built from them."""
        return self.landmarks is not None and bool((self.landmarks != front_landmarks(self.rig)).any())


class Editing(History[Draft]):
    def __init__(self, rig: Rig, model: Path | None = None) -> None:
        character = Character(rig.neutral(), next(iter(rig.hairstyle_names), None))
        landmarks = None if rig.source is None else front_landmarks(rig)
        super().__init__(Draft(Workshop(rig, model), character, landmarks, character))
        self.expression = character.params.expression  # only tried on: it is neither saved nor undone

    def open_character(self, name: str, character: Character) -> None:
        self._change(name=Path(name).stem, character=character, origin=character, photo=None, locks=frozenset())

    def open_photo(self, name: str, file: bytes, face: int | None = None) -> None:
        """Locked values stay."""
        photo = self.now.workshop.read(name, file, face)
        character = photo.made._replace(params=self.now.around_locks(photo.made.params))
        self._change(name=Path(name).stem, character=character, origin=photo.made, photo=photo)

    def choose_face(self, number: int) -> None:
        photo = self._photo()
        self.open_photo(photo.name, photo.file, number)

    def move(self, control: Control, value: float | Sequence[float]) -> None:
        """A lock holds against the fit, not against the player."""
        params, (kind, name) = self.now.character.params, control
        values = with_values(getattr(params, kind), self.now.names(kind), {name: value}, kind)
        self._restyle(control, params=params._replace(**{kind: values}))

    def reset(self, controls: Iterable[Control]) -> None:
        draft = self.now
        unlocked = draft.mask(set(controls) - draft.locks)
        self._restyle(params=holding(unlocked, draft.origin.params, draft.character.params))

    def lock(self, controls: Iterable[Control], locked: bool) -> None:
        self._change(locks=self.now.locks.union(controls) if locked else self.now.locks.difference(controls))

    def wear(self, hairstyle: str) -> None:
        if hairstyle not in self.now.rig.hairstyle_names:
            raise PlayerfaceError(f"this rig has no hairstyle named {hairstyle!r}")
        self._restyle(hairstyle=hairstyle)

    def use_texture(self, used: bool) -> None:
        skin = self.now.origin.skin if used else None
        self._restyle(skin=self.now.workshop.skin(self._photo()) if used and skin is None else skin)

    def try_expression(self, amounts: Mapping[str, float], on_top: bool = False) -> None:
        rig = self.now.rig
        start = self.expression if on_top else rig.neutral().expression
        self.expression = with_values(start, rig.expression_names, {**amounts}, "expression")

    def fit(self) -> None:
        """What is not locked starts from the photo's first character again, so that repeated fits do not drift."""
        draft, photo = self.now, self._photo()
        fitted = draft.workshop.fit(photo, draft.around_locks(photo.made.params), draft.mask(draft.locks))
        self._change(character=draft.character._replace(params=fitted), origin=draft.origin._replace(params=fitted))

    def move_landmark(self, index: int, x: float, y: float) -> None:
        """Its twin moves too, because the bones are symmetric; one on the midline stays there."""
        landmarks, twin = self._landmarks().copy(), MIRRORED[index]
        landmarks[index] = (landmarks[index, 0] if twin == index else x), y
        if twin != index:
            landmarks[twin] = landmarks[index] * MIRROR[:2]
        self._change(landmarks=landmarks)

    def rig_again(self) -> None:
        """The character keeps its values. A model that was trained on the earlier rig is left behind."""
        draft = self.now
        rig = with_landmarks(draft.rig, self._landmarks())

        def carried(character: Character) -> Character:
            """Colours are measured again, so the model's own must be too, or it would seem repainted."""
            colours = character.params.colours
            own = (colours == draft.rig.neutral().colours).all(2, keepdim=True)
            return character._replace(
                params=character.params._replace(colours=rig.neutral().colours.where(own, colours))
            )

        self._change(
            workshop=Workshop(rig, None),
            landmarks=front_landmarks(rig),
            character=carried(draft.character),
            origin=carried(draft.origin),
        )

    def _photo(self) -> Photo:
        if self.now.photo is None:
            raise PlayerfaceError("open a photo first")
        return self.now.photo

    def _landmarks(self) -> Floats:
        if self.now.landmarks is None:
            raise PlayerfaceError(f"{self.now.rig.name}: only an imported rig's landmarks can be corrected")
        return self.now.landmarks

    def _restyle(self, gesture: Hashable = None, **changes: Any) -> None:
        self.record(replace(self.now, character=self.now.character._replace(**changes)), gesture)

    def _change(self, **changes: Any) -> None:
        self.record(replace(self.now, **changes))
