import numpy as np
import pytest

from earmark.engine import SordoTagger, sordo
from support.collections import generated

LINE = np.arange(12, dtype=np.float32)[:, None] ** 1.1


def test_a_tag_needs_a_fifth_of_all_neighbours_and_weighs_its_frequency():
    labels = np.zeros((11, 4), bool)
    labels[1:2, 0] = labels[1:3, 1] = labels[1:6, 2] = labels[1:6, 3] = True
    weights = sordo.propose(sordo.similar_clips(LINE[:11]), labels, audible=np.array([True, True, True, False]))
    assert weights[0] == pytest.approx([0, 0.2, 0.5, 0])
    assert weights[5] == pytest.approx([0, 0.2, 0.4, 0]), "an annotated clip is expanded, and is not its own neighbour"


def test_filters_keep_the_own_artist_and_album_out_but_not_other_unknowns():
    artists, albums = ["a", "a", "b", "c", *[""] * 8], ["x", "y", "x", "z", *[None] * 8]
    assert sordo.similar_clips(LINE, 2)[0].tolist() == [1, 2]
    assert sordo.similar_clips(LINE, 2, artists=artists)[0].tolist() == [2, 3]
    assert sordo.similar_clips(LINE, 2, albums=albums)[0].tolist() == [1, 3]
    assert sordo.similar_clips(LINE, 2, artists=artists, albums=albums)[[0, 11]].tolist() == [[3, 4], [10, 9]]


def test_the_schedule_takes_dense_clips_first_and_builds_on_them():
    labels = (np.arange(20) < 6)[:, None]
    empty = [19] * 10
    neighbours = np.array([empty] * 20)
    for clip, annotated in {6: range(6), 7: range(1, 7), 8: range(5), 9: range(4), 10: range(3)}.items():
        neighbours[clip, : len(annotated)] = annotated
    weights, step = sordo.density_schedule(neighbours, labels)
    assert step[:12].tolist() == [0, 0, 0, 0, 0, 0, 1, 2, 3, 6, 0, 0]
    assert weights[6:11, 0] == pytest.approx([0.6, 0.6, 0.5, 0.4, 0])


def test_feedback_moves_scores_and_propagating_again_follows_it():
    neighbours = np.array([[1], [0], [1], [0]])
    notes = sordo.Annotations.manual(np.array([[True], [False], [False], [False]]))
    notes.propagate(neighbours)
    notes.propagate(neighbours)
    assert notes.scores[:, 0].tolist() == [20, 10, 0, 10], "a guess that nobody confirmed spreads no further"
    notes.answer(1, 0, confirmed=True)
    for _ in range(12):
        notes.answer(3, 0, confirmed=False)
    notes.propagate(neighbours)
    assert notes.scores[:, 0].tolist() == [20, 11, 10, 0]
    notes.annotate(3, 0)
    assert notes.labels.all()


@pytest.mark.parametrize("options", [{}, {"schedule": True}, {"tag_weight": 0.1}])
def test_the_estimator_proposes_for_its_own_clips_and_for_new_ones(options):
    clips = generated(400)
    known = clips.labels[:300] & (np.arange(300) % 3 > 0)[:, None]
    model = SordoTagger(audible=[False, *[True] * 5], **options).fit(clips.features[:300], known)
    for proposed, truth in (
        (model.proposals_[::3] > 0, clips.labels[:300:3]),
        (model.predict(clips.features[300:]) > 0, clips.labels[300:]),
    ):
        assert not proposed[:, 0].any()
        assert truth[proposed].mean() > 0.55
