"""F_recg: an aligned face becomes a unit identity vector. Each network takes its own differentiable crop."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from playerface.bundle import Bundle
from playerface.errors import PlayerfaceError
from playerface.perception.layers import Freezable, conv_relu, freeze, resize, stage
from playerface.perception.lightcnn import LightCNN
from playerface.perception.weights import SOURCES, load_weights, locate
from playerface_data.landmarks import ARCFACE_MARGIN, ARCFACE_SIZE, FRAME_SIZE


class Window(NamedTuple):
    """The frame is resized to `height` x `width`, and a square is cut from it."""

    height: int
    width: int
    top: int
    left: int
    side: int

    def cut(self, image: Tensor) -> Tensor:
        rows, columns = slice(self.top, self.top + self.side), slice(self.left, self.left + self.side)
        return resize(image, self.height, self.width)[..., rows, columns]


ARCFACE_WINDOW = Window(FRAME_SIZE, FRAME_SIZE, ARCFACE_MARGIN, ARCFACE_MARGIN, ARCFACE_SIZE)
LIGHTCNN_WINDOW = Window(170, 170, 40, 21, 128)  # eyes on row 40, mouth 48 rows lower
FACENET_WINDOW = Window(230, 288, 46, 64, 160)  # MTCNN's box, stretched to a square


def _signed(image: Tensor) -> Tensor:
    return image * 2 - 1


def _grey(image: Tensor) -> Tensor:
    return 0.299 * image[:, :1] + 0.587 * image[:, 1:2] + 0.114 * image[:, 2:]


class Recogniser(Freezable):
    def __init__(self, network: nn.Module, window: Window, scaling: Callable[[Tensor], Tensor], width: int) -> None:
        super().__init__()
        self.network, self.window, self.scaling, self.width = network, window, scaling, width

    def prepared(self, image: Tensor) -> Tensor:
        return self.scaling(self.window.cut(image)).contiguous(memory_format=torch.channels_last)

    def raw(self, image: Tensor) -> Tensor:
        """The embedding before normalisation, which a classifier is trained on."""
        return self.network(self.prepared(image)).float()

    def forward(self, image: Tensor) -> Tensor:
        return F.normalize(self.raw(image))


def _small() -> Recogniser:
    network = nn.Sequential(
        stage(3, 32, 0), stage(32, 48, 0), conv_relu(48, 48), stage(48, 96, 2), stage(96, 176, 1),
        conv_relu(176, 64, 1), nn.Flatten(), nn.Linear(64 * 7 * 7, 128),
    )  # fmt: skip
    return Recogniser(network, ARCFACE_WINDOW, _signed, 128)


def _lightcnn() -> Recogniser:
    return Recogniser(LightCNN(), LIGHTCNN_WINDOW, _grey, 256)


def _facenet() -> Recogniser:
    from facenet_pytorch import InceptionResnetV1

    return Recogniser(InceptionResnetV1(), FACENET_WINDOW, lambda image: (image * 255 - 127.5) / 128, 512)


RECOGNISERS: dict[str, Callable[[], Recogniser]] = {"small": _small, "lightcnn": _lightcnn, "facenet": _facenet}


def _from_onnx(content: bytes) -> Recogniser:
    import onnx

    from playerface.perception.onnx_network import as_network

    try:
        graph = onnx.load_model_from_string(content)
        network = as_network(graph)
        with torch.no_grad():
            _, width = network(torch.zeros(2, 3, ARCFACE_SIZE, ARCFACE_SIZE)).shape
    except Exception as error:  # protobuf, onnx and onnx2torch each raise their own
        raise PlayerfaceError(f"not an ONNX recogniser of [B, 3, 112, 112] pictures ({error})") from error
    # insightface's convention: exports from MXNet begin with their own scaling of 0..255.
    first = [node.name for node in graph.graph.node[:8]]
    scales_itself = all(any(name.startswith(step) for name in first) for step in (("Sub", "_minus"), ("Mul", "_mul")))
    return Recogniser(network, ARCFACE_WINDOW, (lambda image: image * 255) if scales_itself else _signed, width)


def recogniser_bundle(source: str) -> Bundle:
    """`source` is "shipped", "lightcnn", "facenet", "arcface", an ONNX file, or a bundle that was trained here."""
    name = "encoder" if source == "shipped" else source
    path = locate(name) if name in SOURCES else Path(source)
    licences = [f"{name}: {SOURCES[name].licence}" if name in SOURCES else f"{path.name}: its maker's terms"]
    if name in ("lightcnn", "facenet"):
        return Bundle("recogniser", _published_tensors(path), {"architecture": name}, licences=licences)
    if path.suffix.lower() == ".onnx" and path.is_file():
        tensors = {"onnx": torch.from_numpy(np.fromfile(path, np.uint8))}
        return Bundle("recogniser", tensors, {"architecture": "onnx", "file": path.name}, licences=licences)
    return Bundle.load(path, "recogniser")


def _published_tensors(path: Path) -> dict[str, Tensor]:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise PlayerfaceError(f"{path}: damaged, or not a file of plain weights; download it again") from error
    tensors = {name.removeprefix("module."): tensor for name, tensor in saved.get("state_dict", saved).items()}
    return {f"network.{name}": tensor for name, tensor in tensors.items() if not name.startswith(("fc2.", "logits."))}


def build_recogniser(bundle: Bundle) -> Recogniser:
    architecture = bundle.settings["architecture"]
    if architecture != "onnx":
        return freeze(load_weights(RECOGNISERS[architecture](), bundle.tensors, architecture))
    try:
        return freeze(_from_onnx(bundle.tensors["onnx"].numpy().tobytes()))
    except PlayerfaceError as error:
        raise PlayerfaceError(f"{bundle.settings['file']}: {error}") from error


def load_recogniser(source: str = "shipped") -> Recogniser:
    return build_recogniser(recogniser_bundle(source))
