import copy
from collections import Counter

import pytest
import torch
from scipy.spatial import KDTree

from playerface.rig import FaceParams
from playerface.rig.skeleton import Skeleton

TABLE_4 = [8, 8, 8, 6, 9, 9, 9, 9, 9, 3, 6, 9, 6, 6, 3, 6, 9, 6, 9, 9, 6, 6, 5, 5, 6, 6, 9, 9, 9]
MIRROR = torch.tensor([-1.0, 1.0, 1.0])


def wild(rig, count):
    identity = torch.rand(count, len(rig.slider_names), generator=torch.Generator().manual_seed(0))
    return rig.neutral(count)._replace(identity=identity)


def test_neutral_parameters_give_the_rest_mesh(default_rig):
    vertices = default_rig.vertices(default_rig.neutral(1))[0]
    torch.testing.assert_close(vertices, default_rig.mesh.rest, atol=1e-6, rtol=0)


def test_sliders_are_those_of_table_4(default_rig):
    assert default_rig.free.view(29, 9).sum(1).tolist() == TABLE_4
    assert set(Counter(name.split(".")[0] for name in default_rig.slider_names).values()) == {9}
    assert len(set(default_rig.slider_names)) == 261
    assert default_rig.slider_names[12 * 9 + 1] == "nose_tip.ty"
    assert len(set(default_rig.expression_names)) == 22


def test_each_free_slider_moves_the_mesh_and_no_banned_one_does(default_rig):
    params = default_rig.neutral(261)
    params.identity.fill_diagonal_(1)
    moved = (default_rig.vertices(params) - default_rig.mesh.rest).norm(dim=-1).amax(1)
    assert moved[default_rig.free].min() > 1e-4
    assert moved[~default_rig.free].max() < 1e-6


def test_any_identity_is_symmetric(default_rig):
    rest = default_rig.mesh.rest
    opposite = KDTree(rest).query(rest * MIRROR)[1]
    vertices = default_rig.vertices(wild(default_rig, 4))
    torch.testing.assert_close(vertices[:, opposite] * MIRROR, vertices, atol=4e-4, rtol=0)


@pytest.mark.parametrize(
    ("name", "side"), [("left_outer_brow_raise", 1), ("right_outer_brow_raise", -1), ("left_mouth_press", 1)]
)
def test_left_is_the_characters_own(default_rig, name, side):
    offsets = default_rig.mesh.blendshapes[default_rig.expression_names.index(name)]
    assert side * default_rig.mesh.rest[offsets.norm(dim=-1).argmax(), 0] > 0.01


def test_four_weights_share_out_each_vertex(default_rig):
    mesh = default_rig.mesh
    assert mesh.weights.shape == (len(mesh.rest), 4)
    assert mesh.weights.min() >= 0
    torch.testing.assert_close(mesh.weights.sum(1), torch.ones(len(mesh.rest)))


def test_a_child_moves_first_and_then_with_its_parent():
    drives = torch.zeros(2, 2, 9)
    drives[0, 0, 5], drives[1, 1, 0] = torch.pi / 2, 1.0  # the parent's rz and the child's tx
    skeleton = Skeleton(torch.tensor([-1, 0]), torch.tensor([[1.0, 0, 0], [2.0, 0, 0]]), drives)
    child = skeleton(torch.ones(1, 2))[0, 1]
    torch.testing.assert_close(child @ torch.tensor([2.0, 0, 0, 1]), torch.tensor([1.0, 2, 0]))


def test_gradients_match_finite_differences(default_rig):
    rig = copy.deepcopy(default_rig).double()
    start = wild(rig, 1)
    inputs = [values.double().requires_grad_() for values in (start.identity, start.expression + 0.3, start.pose + 0.2)]

    def some_vertices(*values):
        return rig.vertices(FaceParams(*values, start.colours, start.traits), subset=rig.anchors.vertices)

    torch.manual_seed(0)
    assert torch.autograd.gradcheck(some_vertices, inputs, fast_mode=True)
