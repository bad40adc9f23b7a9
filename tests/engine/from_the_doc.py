"""A character file applied to a kit by the steps of docs/engines.md. It uses nothing of playerface's."""

import json
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

CHANNELS = ["tx", "ty", "tz", "rx", "ry", "rz", "sx", "sy", "sz"]


class Transform(NamedTuple):
    translation: np.ndarray
    quaternion: np.ndarray  # x, y, z, w
    scale: np.ndarray

    def matrix(self):
        matrix = np.eye(4)
        matrix[:3] = np.c_[Rotation.from_quat(self.quaternion).as_matrix() * self.scale, self.translation]
        return matrix


class Player:
    def __init__(self, table_path, character_path):
        self.kit_folder, self.own_folder = table_path.parent, character_path.parent
        self.table, self.character = json.loads(table_path.read_bytes()), json.loads(character_path.read_bytes())
        if (
            self.character["format_version"] > 2
            or self.character["rig"]["fingerprint"] != self.table["rig"]["fingerprint"]
        ):
            raise ValueError("the character is not for this kit")
        given, styles = self.character.get("traits", {}), self.table["hairstyles"]
        self.amounts = {name: given.get(name, trait["default"]) for name, trait in self.table["traits"].items()}
        own = next(iter(styles.values()), {"morph": None, "node": None, "layers": self.table["layers"]})
        self.hairstyle = styles.get(self.character.get("hairstyle"), own)

    def transforms(self):
        """Steps 1 to 3: each joint within its parent."""
        channels = {joint["name"]: np.zeros(9) for joint in self.table["joints"]}
        for slider, value in self.character["identity"].items():
            for entry in self.table["sliders"][slider]:
                channels[entry["joint"]][CHANNELS.index(entry["channel"])] += (2 * value - 1) * entry["reach"]
        pivots = {None: np.zeros(3)} | {joint["name"]: np.array(joint["pivot"]) for joint in self.table["joints"]}
        transforms = {}
        for joint in self.table["joints"]:
            move, angles, log_scale = channels[joint["name"]].reshape(3, 3)
            qx, qy, qz = map(Rotation.from_rotvec, np.diag(angles))
            translation = pivots[joint["name"]] - pivots[joint["parent"]] + move
            transforms[joint["name"]] = Transform(translation, (qz * qx * qy).as_quat(), np.exp(log_scale))
        return transforms

    def pose(self):
        return {name: transform.matrix() for name, transform in self.transforms().items()}

    def morphs(self):
        """Steps 4 and 5, and the sliders of a studio's rig that drive morph targets."""
        weights = {trait["morph"]: self.amounts[name] for name, trait in self.table["traits"].items()}
        for slider, entries in self.table["morph_sliders"].items():
            signed = 2 * self.character["identity"].get(slider, 0.5) - 1
            for entry in entries:
                weights[entry["morph"]] = weights.get(entry["morph"], 0) + abs(signed) * entry["ends"][signed > 0]
        return {name: weight for name, weight in (weights | {self.hairstyle["morph"]: 1}).items() if name}

    def meshes(self):
        return [name for name in ("character", self.hairstyle["node"]) if name]

    def texture(self):
        """The base colour [h, w, 3], and the roughness [h, w]."""
        layers = np.concatenate([self._picture(path) for path in self.hairstyle["layers"]], -1)
        masks, gloss, detail = layers[..., :5], layers[..., 5], layers[..., 6:]
        share = np.zeros_like(masks[..., :1])
        if self.character.get("texture"):
            # Band by band, since Pillow would multiply the colours by the alpha.
            bands = Image.open(self.own_folder / self.character["texture"]).split()
            skin = np.dstack([band.resize(gloss.shape[::-1]) for band in bands]) / np.float32(255)
            share = skin[..., 3:] * (1 - masks[..., 4:])
            masks = masks + share * (np.float32([1, 0, 0, 0, 0]) - masks)
            detail = detail + share * (skin[..., :3] - detail)

        colours = np.array(
            [self.character["colours"].get(one["name"], one["default"]) for one in self.table["colours"]]
        )
        rows = np.array([one["pigment"] for one in self.table["colours"]])
        pigments = np.maximum(0, rows[..., 5] + np.einsum("icj,jc->ic", rows[..., :5], colours)).astype(np.float32)
        albedo = 2 * detail * (1 + masks @ (pigments - 1))

        (left, top), (right, bottom) = np.rint(np.multiply(self.table["mark_window"], gloss.shape[::-1])).astype(int)
        window = np.s_[top:bottom, left:right]
        marks = {name: trait["mark"] for name, trait in self.table["traits"].items() if trait["mark"]}
        inks = np.dstack([self.amounts[name] * self._picture(mark["picture"]) for name, mark in marks.items()])
        inks *= 1 - share[window]
        tints, paints = (np.float32([mark[key] for mark in marks.values()]) for key in ("tint", "paint"))
        cover, laid = inks @ paints.sum(1, keepdims=True), inks @ (paints @ pigments)
        tinted = albedo[window] * np.exp(inks @ np.log(tints))
        albedo[window] = tinted * np.maximum(0, 1 - cover) + laid / np.maximum(1, cover)
        return np.minimum(0.88 * albedo, 1), 0.85 - 0.8 * gloss

    def _picture(self, path):
        return np.asarray(Image.open(self.kit_folder / path)) / np.float32(255)


def for_unity(transform):
    (tx, ty, tz), (x, y, z, w), scale = transform
    return Transform([-tx, ty, tz], [x, -y, -z, w], scale)


def for_unreal(transform):
    (tx, ty, tz), (x, y, z, w), (sx, sy, sz) = transform
    return Transform([100 * tx, 100 * tz, 100 * ty], [-x, -z, -y, w], [sx, sz, sy])


def inverse_binds_with_identity(glb, pose):
    return glb.inverse_binds @ glb.world(pose) @ glb.inverse_binds
