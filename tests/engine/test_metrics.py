import csv
import math

import numpy as np
import pytest
from sklearn import metrics as reference

from earmark.engine.metrics import propagation, tagging

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random((60, 8)) < 0.4
TRUTH[:, 0], TRUTH[:, 1] = np.arange(60) % 2 == 0, np.arange(60) % 2 == 1
TIED = np.round(0.3 * TRUTH + 0.7 * RANDOM.random(TRUTH.shape), 1).astype(np.float32)


def test_sordos_worked_example():
    # Classical, Piano, Baroque, Instrumental, Invented, and a tag that plays no part.
    truth = np.array([[True, True, True, True, False, False]])
    weights = np.array([[0.40, 0, 0.25, 0.55, 0.20, 0]], np.float32)
    assert propagation.score_proposals(truth, weights) == pytest.approx((0.75, 0.75, 0.75, 1 - 6 * 10 / 120))
    assert [propagation.coverage(truth, weights, least) for least in (0.8, 0.75, 0.6)] == [0, 0, 1]
    assert propagation.score_proposals(truth, 0 * weights) == (0, 0, 0, 0)


def test_f2_gives_the_figures_of_sordos_table():
    assert [round(propagation.f_measure(*pair), 2) for pair in [(0.56, 0.84), (0.41, 0.58)]] == [0.72, 0.51]


def test_the_best_proposal_is_scored_plainly_by_weight_and_in_a_matrix():
    classes, weights = np.array([0, 0, 1]), np.array([[0.6, 0.2], [0.2, 0.3], [0, 0]], np.float32)
    assert propagation.precision_at_1(classes, weights).tolist() == [1, 0, 0]
    assert propagation.weighted_precision_at_1(classes, weights) == pytest.approx([0.75, 0.4, 0])
    assert propagation.confusion(classes, weights).tolist() == [[1, 1, 0], [0, 0, 1]]
    annotated = np.array([[True, False], [True, False], [False, False]])
    assert propagation.nn_precision(annotated, weights) == pytest.approx([0.4, math.nan], nan_ok=True)


def test_nesss_own_predictions_give_his_published_figures(shared):
    truth, predicted = (
        {tuple(row) for row in csv.reader((shared / "cal500" / name).read_text().splitlines()[1:])}
        for name in ("ness_truth.csv", "ness_stacked.csv")
    )
    clips, tags = (sorted(set(column)) for column in zip(*truth, strict=True))
    matrices = [np.array([[(clip, tag) in pairs for tag in tags] for clip in clips]) for pairs in (truth, predicted)]
    scores = tagging.retrieval(*matrices, "tag")
    assert (len(clips), len(tags), round(scores.accuracy, 4), round(scores.f, 4)) == (491, 174, 0.8824, 0.4983)


@pytest.mark.parametrize(("scope", "average"), [("tag", "macro"), ("clip", "samples"), ("global", "micro")])
def test_each_scope_agrees_with_scikit_learn(scope, average):
    expected = reference.precision_recall_fscore_support(TRUTH, TIED > 0.5, average=average, zero_division=0)[:3]
    assert tagging.retrieval(TRUTH, TIED > 0.5, scope) == pytest.approx((np.mean((TIED > 0.5) == TRUTH), *expected))
    assert tagging.roc_auc(TRUTH, TIED, scope) == pytest.approx(reference.roc_auc_score(TRUTH, TIED, average=average))


def test_average_precision_agrees_with_scikit_learn_on_ties():
    expected = reference.average_precision_score(TRUTH, TIED, average=None)
    assert tagging.average_precisions(TRUTH, TIED) == pytest.approx(expected)


def test_thresholds_give_each_tag_its_training_share_of_the_best_clips():
    chosen = tagging.top_share(np.array([[0.1, 0.9], [0.3, 0.8], [0.2, 0.7], [0, 0]], np.float32), np.array([0.5, 0]))
    assert chosen.T.tolist() == [[False, True, True, False], [False] * 4]
    assert tagging.most_common(np.array([[0, 1, 1], [0, 1, 0], [0, 1, 0]], bool)).tolist() == [False, True, False]


def test_calibration_error_is_the_mean_gap_between_said_and_found():
    truth, said = np.array([[True, False, False, False]]), np.array([[1, 1, 0.25, 0.25]], np.float32)
    assert tagging.calibration_error(truth, said) == pytest.approx((0.5 + 0.25) / 2)


@pytest.mark.filterwarnings("error")
def test_what_nothing_defines_is_nan():
    nothing = np.zeros((3, 2), bool)
    assert math.isnan(tagging.roc_auc(nothing, TIED[:3, :2]))
    assert math.isnan(tagging.retrieval(nothing, nothing, "tag").f)
    assert all(map(math.isnan, tagging.retrieval(nothing[:0], nothing[:0], "clip")))
