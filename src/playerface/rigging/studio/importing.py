"""From a model's file to a rig's, and from a rig back to a better one."""

from pathlib import Path

import numpy as np
import torch

from playerface.errors import PlayerfaceError
from playerface.rig import Rig, save_rig
from playerface.rig.document.plain import make_plain
from playerface.rig.document.reading import blaming, read_document
from playerface.rig.source import Source
from playerface.rigging.head import Floats
from playerface.rigging.studio.building import build_rig, pieces_and_bald
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.search import FaceSearch
from playerface.rigging.studio.slider_file import SliderFile, parse_slider_file, read_slider_file
from playerface_data.landmarks import COUNT

_FURTHEST_LANDMARK = 0.3


@torch.no_grad()
def import_rig(path: Path, out: Path, sliders: Path | None = None, automatic: bool = False) -> list[Path]:
    """Returns the files written: the rig, and a starter slider file if there was none. An existing one is obeyed."""
    sliders = sliders or out.with_suffix(".sliders.yaml")
    if out.is_dir() or out.resolve() in (path.resolve(), sliders.resolve()):
        raise PlayerfaceError(f"{out}: the rig needs a file of its own")
    given = sliders.exists()
    file = read_slider_file(sliders) if given else SliderFile()
    if automatic:
        file = file.model_copy(update={"automatic_bones": True})
    document = read_document(path)
    with blaming(path):
        make_plain(document)
        model, search = Model.of(document), FaceSearch()
        try:
            model, landmarks = search.upright(model, pieces_and_bald(model, file)[1], file.face)
            rig = build_rig(out.stem, model, landmarks, file, search)
        except PlayerfaceError as error:
            raise PlayerfaceError(f"{path}{f' with {sliders}' * given}: {error}") from error
    save_rig(rig, out)
    if given:
        return [out]
    sliders.parent.mkdir(parents=True, exist_ok=True)
    sliders.write_bytes(_source(rig).slider_file.numpy().tobytes())
    return [out, sliders]


def front_landmarks(rig: Rig) -> Floats:
    """[68, 2]: x and y in metres."""
    return _source(rig).landmarks.numpy().astype(float)


@torch.no_grad()
def with_landmarks(rig: Rig, landmarks: Floats) -> Rig:
    """The same model and sliders, rigged again. Bones sit at the landmarks of the left half."""
    source = _source(rig)
    if landmarks.shape != (COUNT, 2) or not (np.abs(landmarks) < _FURTHEST_LANDMARK).all():
        raise PlayerfaceError(f"landmarks: must be {COUNT} points on the head, as x and y in metres")
    file = parse_slider_file(source.slider_file.numpy().tobytes(), rig.name)
    model = Model.of(source.document).moved(source.to_head.double().numpy())
    return build_rig(rig.name, model, landmarks, file, FaceSearch())


def _source(rig: Rig) -> Source:
    if rig.source is None:
        raise PlayerfaceError(f"the rig {rig.name} was not imported from a model")
    return rig.source
