import pytest
import torch

from playerface.evaluation.landmarks import LandmarkError
from playerface.evaluation.parsing import PartOverlap
from playerface.evaluation.recognition import PairSeparation, TeacherAgreement
from playerface.evaluation.sliders import SliderRecovery


def scores(metric, *updates):
    for update in updates:
        metric.update(*map(torch.as_tensor, update))
    return {name: float(score) for name, score in metric.compute().items()}


def test_landmark_error_is_in_eye_spans_and_weights_faces_not_batches():
    true = torch.zeros(3, 68, 2)
    true[:, 45, 0] = 0.5
    off = torch.tensor([0.03, 0.04])
    found = scores(LandmarkError(true[0] + 2 * off), (true[:2], true[:2]), (true[2:] + 3 * off, true[2:]))
    assert found == pytest.approx({"landmark_error": 0.1, "landmark_error_of_mean_face": 0.2})


def test_part_overlap_ignores_unlabelled_pixels():
    found = scores(PartOverlap(), ([1, 1, 2, 2, 5], [1, 1, 1, 2, 255]))
    assert found == pytest.approx({"part_iou": (2 / 3 + 1 / 2) / 2, "part_iou_of_one_label": 3 / 8})


def test_slider_recovery_counts_free_sliders_only():
    predicted, known = [[0.4, 0.0], [0.6, 1.0]], [[0.2, 0.5], [0.8, 0.5]]
    found = scores(SliderRecovery(torch.tensor([True, False])), (predicted, known))
    assert found == pytest.approx({"slider_spread": 0.1, "slider_error": 0.2, "slider_error_of_mean_face": 0.3})


@pytest.mark.parametrize(
    ("people", "expected"), [([0, 0, 1], {"pair_auc": 1}), ([0, 1, 0], {"pair_auc": 0}), ([-1] * 3, {})]
)
def test_pair_separation(people, expected):
    assert scores(PairSeparation(), ([[1.0, 0.0], [1.0, 0.2], [0.0, 1.0]], people)) == expected


def test_teacher_agreement():
    found = scores(TeacherAgreement(2), ([[2.0, 0.0], [3.0, 0.0]], torch.eye(2)))
    assert found == pytest.approx({"teacher_cosine": 0.5, "teacher_cosine_of_constant": 0.5**0.5})
