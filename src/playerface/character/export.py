"""The predictor as one ONNX file: aligned photos in, parameters out."""

import json
import logging
import warnings
from pathlib import Path

import onnxruntime
import torch
from torch import Tensor

from playerface.character.predictor import load_predictor
from playerface.errors import PlayerfaceError
from playerface.rig import CharacterRenderer, FaceParams, Rig, load_rig, random_faces
from playerface_data.landmarks import TEMPLATE

_TOLERANCE = 2e-3  # a pixel that changes its part moves a colour by about this much


@torch.no_grad()
def export_predictor(out: Path, model: Path | None = None, rig_file: Path | None = None) -> float:
    """Gives the largest difference from PyTorch, on another batch of faces than the one that was traced."""
    if out.suffix.lower() != ".onnx":
        raise PlayerfaceError(f"{out}: the name must end in .onnx")
    rig = load_rig(rig_file)
    predictor, size = load_predictor(model, rig)
    faces = CharacterRenderer(rig)(random_faces(rig, 5, torch.Generator().manual_seed(0)), size).image
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            predictor,
            (faces[:2].clone(),),
            input_names=["photo"],
            output_names=FaceParams._fields,
            dynamic_shapes=({0: "batch"},),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, which name this machine's folders
    program.model.metadata_props.update({name: json.dumps(value) for name, value in _legend(rig).items()})
    content = program.model_proto.SerializeToString()
    difference = _difference(content, faces[2:], predictor(faces[2:]))
    if not difference <= _TOLERANCE:
        raise PlayerfaceError(f"the ONNX graph differs from PyTorch by {difference:.1e}, so it was not written")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    return difference


def _legend(rig: Rig) -> dict[str, object]:
    return {
        "rig": {"name": rig.name, "fingerprint": rig.fingerprint},
        "five_points": TEMPLATE.tolist(),
        "identity": rig.slider_names,
        "expression": rig.expression_names,
        "colours": rig.colour_names,
        "traits": rig.trait_names,
    }


def _difference(graph: bytes, photos: Tensor, expected: FaceParams) -> float:
    found = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"]).run(None, {"photo": photos.numpy()})
    misses = [(torch.from_numpy(one) - other).flatten() for one, other in zip(found, expected, strict=True)]
    return float(torch.cat(misses).abs().max())
