"""Other people's programs read our GLBs. Each function skips the test if its program is not installed."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

HERE = Path(__file__).parent


class Pose(NamedTuple):
    """None leaves things as they were, which at first is as imported; a name that is left out goes to rest."""

    morphs: dict[str, float] | None = None
    bones: dict[str, list[list[float]]] | None = None  # 4 by 4 moves in the model's space; each follows its parent's


def validator_messages(*glbs, warnings=True):
    """What Khronos's validator finds wrong."""
    if not shutil.which("node") or not (HERE / "node_modules/gltf-validator").is_dir():
        pytest.skip("needs Khronos's validator: npm install --no-package-lock --prefix tests/engine")
    found = json.loads(run("node", HERE / "validate.js", *glbs))
    return [
        f"{one['code']} at {one.get('pointer')}: {one['message']}" for one in found if warnings or not one["severity"]
    ]


def blender_triangles(glb, *poses):
    """For each pose, every mesh node's name and its [T, 3, 3] corners, in the file's own order, axes and units."""
    if not shutil.which("blender"):
        pytest.skip("needs Blender: apt-get install blender python3-numpy")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "poses.json").write_text(json.dumps(poses))
        script = "--python-exit-code", "1", "--python", HERE / "in_blender.py"
        run("blender", "--background", "--factory-startup", "--threads", "1", *script, "--", glb, folder, HOME=name)
        return [dict(np.load(folder / f"{number}.npz")) for number in range(len(poses))]


def godot_triangles(glb, morphs, table=None, character=None):
    """Each visible mesh's [T, 3, 3] corners. Given a kit's table and a character file, Godot applies that first."""
    if not shutil.which("godot3-server"):
        pytest.skip("needs Godot: apt-get install godot3-server")
    with tempfile.TemporaryDirectory() as name:
        project = Path(shutil.copytree(HERE / "godot", Path(name) / "project"))
        (project / "morphs.json").write_text(json.dumps(morphs))
        for copy, path in {"model.glb": glb, "table.json": table, "character.json": character}.items():
            if path:
                shutil.copy(path, project / copy)
        run("godot3-server", "--path", project, "--editor", "--quit", HOME=name)  # imports the model
        run("godot3-server", "--path", project, "--script", "save_triangles.gd", HOME=name)
        # Godot winds its triangles clockwise.
        return {one.stem: np.fromfile(one, "<f4").reshape(-1, 3, 3)[:, [0, 2, 1]] for one in project.glob("*.floats")}


def run(program, *arguments, **variables):
    # Debian's Blender takes the first Python on the path for its own, and that must not be this environment's.
    environment = {"PATH": os.defpath, **variables}
    command = [shutil.which(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
