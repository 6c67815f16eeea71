import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from earmark.engine import embed, hybrid, nearest
from earmark.engine.similarity import Space


def points(count, width=16, seed=0):
    return (np.random.default_rng(seed).normal(size=(count, width)) / np.arange(1, width + 1) ** 0.5).astype(np.float32)


def test_exact_neighbours_are_scikit_learns():
    queries, candidates = points(50, seed=1), points(400)
    distances, rows = NearestNeighbors(n_neighbors=7).fit(candidates).kneighbors(queries)
    found = nearest(queries, candidates, 7)
    assert np.array_equal(found.rows, rows)
    assert found.distances == pytest.approx(distances**2, abs=1e-4)


@pytest.mark.parametrize("width", [3, 40])
def test_the_inverted_file_keeps_its_recall_and_its_filters_on_easy_and_hard_data(width):
    every = points(6000, width)
    filters = [(np.arange(6000) % 7,) * 2]
    truth, found = (nearest(every, every, 10, filters=filters, exact=exact) for exact in (True, False))
    assert (found.rows[:, :, None] == truth.rows[:, None, :]).any(axis=1).mean() >= 0.95
    assert (found.rows % 7 != np.arange(6000)[:, None] % 7).all()
    assert (np.diff(found.distances) >= 0).all()
    assert (np.diff(np.sort(found.rows)) > 0).all()


@pytest.mark.parametrize("exact", [True, False])
def test_too_few_candidates_leave_gaps_and_copies_do_not(exact):
    rows = nearest(points(3), points(3), 4, filters=[(np.arange(3),) * 2], exact=exact).rows
    assert np.sort(rows).tolist() == [[-1, -1, 1, 2], [-1, -1, 0, 2], [-1, -1, 0, 1]]
    copies = np.ones((500, 4), np.float32)
    assert (nearest(copies, copies, 10, exact=exact).rows >= 0).all()


def test_similarity_ignores_units_outliers_and_constant_features():
    plain = points(200)
    odd = np.hstack([plain * 10.0 ** np.arange(-8, 8), np.ones((200, 1))])
    odd[plain[:, 0].argmax(), 0] = 1e20
    first, second = embed(plain), embed(odd)
    assert np.linalg.norm(first, axis=1) == pytest.approx(1)
    assert np.corrcoef((first @ first.T).ravel(), (second @ second.T).ravel())[0, 1] > 0.999


def test_a_narrow_feature_set_is_not_drowned_by_a_wide_one():
    wide, narrow = points(300, 640), points(300, 64, seed=1)

    def likeness(blocks):
        joined, alone = embed(np.hstack([wide, narrow]), blocks), embed(narrow)
        return np.corrcoef((joined @ joined.T)[0, 1:], (alone @ alone.T)[0, 1:])[0, 1]

    assert likeness((640, 64)) > likeness(None) + 0.2
    with pytest.raises(ValueError, match="do not make up"):
        Space.fit(narrow, (10, 10))


def test_hybrid_similarity_mixes_audio_and_tags_by_the_weight():
    audio = embed(points(3))
    vectors = hybrid(audio, np.array([[1, 0], [1, 0], [0, 1]], np.float32), 0.25)
    assert vectors @ vectors[0] == pytest.approx(0.75 * audio @ audio[0] + 0.25 * np.array([1, 1, 0]), abs=1e-6)
