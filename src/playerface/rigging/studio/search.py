"""Finding the face on a model of any size, whichever way up it stands."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from playerface.errors import PlayerfaceError
from playerface.perception.align import crop, fit_to_template, transform
from playerface.perception.detect import MtcnnDetector
from playerface.perception.landmarkers import ParserLandmarker
from playerface.perception.parser import load_parser
from playerface.rigging.bones import EYE_DISTANCE
from playerface.rigging.head import Floats, Ints, unit
from playerface.rigging.landmark_search import settled
from playerface.rigging.studio.model import Model
from playerface.rigging.studio.morph_names import morphs_for
from playerface.rigging.studio.slider_file import FaceHint
from playerface.rigging.studio.viewing import View, view_of
from playerface_data.landmarks import five_points
from playerface_data.parts import Part
from playerface_data.pictures import as_images

_EYES_APART = EYE_DISTANCE / 1000
_EYEBALL_RADIUS = 0.012
_TOP_SHARES = (0.3, 1.0)  # of the model's height: a head on a body, or alone
_VIEWS, _JITTER = 8, 0.012  # in fractions of the frame
_FEATURES = (Part.RIGHT_EYE, Part.LEFT_EYE, Part.NOSE, Part.LOWER_LIP)
_MOST_DISAGREEMENT, _MOST_LOPSIDED = 0.3, 0.12  # in distances between the eyes


class FaceSearch:
    def __init__(self) -> None:
        self.parser = load_parser()

    def upright(self, model: Model, triangles: Ints, hint: FaceHint | None) -> tuple[Model, Floats]:
        """The model in the rig's frame, and its [68, 2] landmarks. `triangles` are those without the hair."""
        if hint:
            return self._around(model, triangles, np.array([hint.right_eye, hint.left_eye, hint.mouth]))
        detector = MtcnnDetector()
        for turned, view in _glances(model):
            (pixels,) = detector([view.picture])
            if pixels is not None and (found := self._confirm(turned, triangles, view, pixels)):
                return found
        if (features := _features_by_morphs(model)) is not None:
            return self._around(model, triangles, features)
        raise PlayerfaceError(
            "no face shows from any side; if it has a stylised one, give its eyes and mouth under `face:` in a "
            "slider file (docs/own-rig.md)"
        )

    def chances(self, view: View, landmarks: Floats) -> tuple[Floats, Floats]:
        """The parser's [S, S, parts] over the aligned frame, and the [2, 3] map into that from x and y."""
        to_frame = fit_to_template(view.to_pixels(five_points(landmarks.astype(np.float32))).astype(np.float32))
        logits = self.parser(as_images(torch.from_numpy(crop(view.picture, to_frame, self.parser.size)[None]))).logits
        origin, *axes = transform(view.to_pixels(np.eye(3, 2, -1)).astype(np.float32), to_frame)
        return logits[0].softmax(0).permute(1, 2, 0).numpy(), np.c_[(axes - origin).T, origin]

    def _around(self, model: Model, triangles: Ints, features: Floats) -> tuple[Model, Floats]:
        """Given the right eye, the left eye and the mouth."""
        model = _squared(_by_features(model, features))
        five = np.array([(-0.5, 0), (0.5, 0), (0, 0), (-0.4, 0), (0.4, 0)]) * _EYES_APART
        five[:, 1] = model.frame[1] @ (*features[2], 1) * np.array([0, 0, 0.55, 1, 1])
        return model, self._landmarks(close_up(model, triangles), five)

    def _confirm(self, model: Model, triangles: Ints, view: View, pixels: Floats) -> tuple[Model, Floats] | None:
        """A detector also fires on profiles, upside-down faces and patterns, so take a closer look."""
        five = view.on_surface(view.to_model(pixels))
        (across, tilt, _), drop = five[1] - five[0], five[:2, 1].mean() - five[3:, 1].mean()
        if not 3 * abs(tilt) < across < 2 * drop < 4 * across:
            return None
        model, five = _centred(model, five)
        landmarks = self._landmarks(view := close_up(model, triangles), five[:, :2], symmetric=False)
        closer = view.on_surface(five_points(landmarks.astype(np.float32)))
        parts = self.chances(view, landmarks)[0].argmax(-1)
        lopsided = max(abs(closer[2, 0] - closer[:2, 0].mean()), abs(closer[0, 2] - closer[1, 2]) / 2)
        if (
            np.linalg.norm((closer - five)[:, :2], axis=1).mean() > _MOST_DISAGREEMENT * _EYES_APART
            or lopsided > _MOST_LOPSIDED * _EYES_APART
            or closer[2, 2] < closer[:2, 2].min()
            or np.isin(_FEATURES, parts).sum() < len(_FEATURES) - 1
        ):
            return None
        model, five = _centred(model, closer)
        model = _squared(model)
        return model, self._landmarks(close_up(model, triangles), five[:, :2])

    def _landmarks(self, view: View, five: Floats, symmetric: bool = True) -> Floats:
        to_frame = fit_to_template(view.to_pixels(five).astype(np.float32))
        random, frames = np.random.default_rng(0), np.repeat(to_frame[None], _VIEWS, 0)
        frames[..., 2] += random.normal(0, _JITTER, (_VIEWS, 2))
        found = ParserLandmarker(self.parser)(np.stack([crop(view.picture, one, self.parser.size) for one in frames]))
        pixels = (found - frames[:, None, :, 2]) @ np.linalg.inv(to_frame[:, :2]).T
        landmarks = view.to_model(np.median(pixels, 0))
        return settled(landmarks) if symmetric else landmarks


def close_up(model: Model, triangles: Ints) -> View:
    near = np.abs(model.vertices[triangles[:, 0]]).max(1) < 6 * _EYES_APART
    return view_of(model, triangles[near], np.array([0, -0.3 * _EYES_APART]), 4.4 * _EYES_APART, 224)


def _glances(model: Model) -> Iterator[tuple[Model, View]]:
    """All 24 ways to stand, the usual first: y up and then z up, facing forwards and then backwards."""
    turns = sorted(
        Rotation.create_group("O").as_matrix().round(),
        key=lambda turn: (-turn[1] @ (0, 2, 1), -abs(turn[0, 0]), -turn[0, 0]),
    )
    triangles = model.triangles[model.solid]
    for turn in turns:
        turned = model.moved(np.c_[turn, np.zeros(3)])
        x, y, _ = turned.vertices.T
        for share in _TOP_SHARES:
            height = share * np.ptp(y)
            top = x[y >= y.max() - height / 2]
            if height > 0 and len(triangles):
                centre = np.array([(top.min() + top.max()) / 2, y.max() - height / 2])
                yield turned, view_of(turned, triangles, centre, 1.1 * height, 112)


def _centred(model: Model, five: Floats) -> tuple[Model, Floats]:
    scale = _EYES_APART / (five[1, 0] - five[0, 0])
    shift = (0, 0, _EYEBALL_RADIUS) - scale * five[:2].mean(0)
    return model.moved(np.c_[scale * np.eye(3), shift]), scale * five + shift


def _features_by_morphs(model: Model) -> Floats | None:
    """The detector misses a cartoon, but its blinks and its open mouth show where the features are."""
    features = []
    for shape in ("eyeBlinkRight", "eyeBlinkLeft", "jawOpen"):
        moves = np.linalg.norm(model.offsets(dict.fromkeys(morphs_for(shape, model.morph_names), 1.0)), axis=1)
        if not moves.any():
            return None
        moving = model.vertices[moves > 0.3 * moves.max()]
        features.append((moving.min(0) + moving.max(0)) / 2)
    return np.array(features)


def _by_features(model: Model, features: Floats) -> Model:
    """From the eyes and the mouth, taking up to be the nearest axis: the mouth is seldom straight under the eyes."""
    right, left, mouth = features
    rise = (right + left) / 2 - mouth
    up = np.sign(rise) * (np.arange(3) == np.abs(rise).argmax())
    forward = unit(np.cross(left - right, up))
    if not forward.any():
        raise PlayerfaceError("face: the eyes must be apart, and the mouth under them")
    turn = np.array([unit(left - right), np.cross(forward, unit(left - right)), forward])
    return _centred(model.moved(np.c_[turn, np.zeros(3)]), features @ turn.T)[0]


def _squared(model: Model) -> Model:
    """Moves the face's plane of symmetry onto x = 0, by matching its vertices with their mirror images."""
    face = model.vertices[np.linalg.norm(model.vertices - (0, -0.03, 0.01), axis=1) < 0.08]
    if len(face) < 20:
        raise PlayerfaceError("face: there is no mesh at these eyes")
    tree, points = KDTree(face), face[:: 1 + len(face) // 1500]
    normal, offset = np.eye(3)[0], 0.0
    for _ in range(30):
        side = points @ normal - offset
        misses, twins = tree.query(points - 2 * side[:, None] * normal)
        good = misses <= np.quantile(misses, 0.8)
        normal = unit(np.sign(side[good]) @ (points - face[twins])[good])
        offset = float(((points + face[twins])[good] @ normal).mean() / 2)
    turn = Rotation.align_vectors([(1, 0, 0)], [normal])[0].as_matrix()
    return model.moved(np.c_[turn, (-offset, 0, 0)])
