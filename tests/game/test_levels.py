import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.game.levels import TITLES, days_in_a_row, level


@pytest.mark.parametrize(
    ("points", "expected"), [(-5, (1, 0, 300)), (299, (1, 299, 300)), (300, (2, 0, 600)), (1000, (3, 100, 900))]
)
def test_each_level_lasts_longer_than_the_last(points, expected):
    assert level(points) == expected


@given(st.integers(0, 10**9))
def test_the_points_that_a_level_still_asks_for_reach_the_next_one_exactly(points):
    now = level(points)
    assert level(points + now.span - now.into - 1).number == now.number
    assert level(points + now.span - now.into)[:2] == (now.number + 1, 0)


def test_levels_go_on_after_the_last_title():
    assert level(10**9).title == TITLES[-1]


@pytest.mark.parametrize(("played", "days"), [((), 0), ((8, 9, 10), 3), ((8, 9), 2), ((7, 8), 0), ((7, 8, 10), 1)])
def test_a_streak_stands_until_a_whole_day_is_missed(played, days):
    assert days_in_a_row(played, 10) == days
