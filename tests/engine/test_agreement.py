import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.engine.agreement import answer_alpha, typing_alpha


def by_definition(units):
    """Krippendorff's coincidence matrix, built pair by pair."""
    coincidences = np.zeros((2, 2))
    for unit in units:
        for a, b in itertools.permutations(unit, 2):
            coincidences[a, b] += 1 / (len(unit) - 1)
    noes, yeses = coincidences.sum(axis=0)
    return 1 - coincidences[0, 1] / (noes * yeses / (noes + yeses - 1)) if noes and yeses else np.nan


def alpha_of(units):
    yes, size = np.array([sum(unit) for unit in units], int), np.array([len(unit) for unit in units], int)
    return answer_alpha(np.zeros(len(units), int), yes, size - yes, tags=1).alpha[0]


def test_two_coders_with_ten_units_give_the_textbook_figure():
    first, second = [0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]
    assert alpha_of(list(zip(first, second, strict=True))) == pytest.approx(1 - 19 * 4 / (14 * 6))


@pytest.mark.parametrize("units", [[], [[1], [0]], [[1, 1], [1, 1, 1]]])
def test_alpha_is_undefined_without_pairs_or_without_variation(units):
    assert np.isnan(alpha_of(units))


@given(st.lists(st.lists(st.integers(0, 1), max_size=6), max_size=12))
def test_answers_match_the_coincidence_matrix(units):
    assert alpha_of(units) == pytest.approx(by_definition(units), nan_ok=True)


def test_typing_counts_silent_listeners_as_no_and_copiers_as_missing():
    rng = np.random.default_rng(0)
    listeners = rng.integers(0, 6, 60)
    said = [[rng.choice(3, size, p=[0.7, 0.2, 0.1]) for size in listeners] for _ in range(3)]  # silent, typed, copied
    entries = [(t, c, (u == 1).sum(), (u == 2).sum()) for t in range(3) for c, u in enumerate(said[t]) if u.any()]
    found = typing_alpha(*np.array(entries).T, listeners, tags=3)
    assert found.alpha == pytest.approx([by_definition([unit[unit < 2] for unit in units]) for units in said])
