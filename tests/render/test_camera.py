import pytest
import torch
from torch.testing import assert_close

from playerface_render import Camera, RenderError, to_picture


def test_the_view_spans_the_picture_and_the_depth_range():
    camera = Camera(position=(1, 2, 3), focal=2, near=1, far=8, aspect=2)
    top_left_near, bottom_right_far = [1 - 0.25, 2 + 0.125, 2], [1 + 2, 2 - 1, -5]
    clip = camera.to_clip(torch.tensor([[top_left_near, bottom_right_far]]))
    assert_close(to_picture(clip), torch.tensor([[[0.0, 0], [1, 1]]]))
    assert_close(clip[0, :, 2:], torch.tensor([[-1.0, 1], [8, 8]]))


def test_points_at_and_behind_the_camera_have_finite_places_and_gradients():
    points = torch.tensor([[[0.0, 0, 1], [1, 1, 1], [1, 1, 2]]], requires_grad=True)
    places = to_picture(Camera().to_clip(points))
    assert places.isfinite().all()
    assert torch.autograd.grad(places.sum(), points)[0].isfinite().all()


def test_an_impossible_camera_is_refused():
    with pytest.raises(RenderError, match="near < far"):
        Camera(near=2, far=1)
