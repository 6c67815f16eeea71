from hypothesis import given
from hypothesis import strategies as st

from earmark.game.pairing import PATIENCE_SECONDS, Waiter, pair


def games(waiters, now):
    return [tuple(waiter.player for waiter in game) for game in pair(waiters, now)]


def test_two_strangers_are_paired_at_once():
    assert games([Waiter(1, 0, "a"), Waiter(2, 0, "b")], 0) == [(1, 2)]


def test_someone_alone_plays_after_a_few_seconds():
    assert games([Waiter(1, 0)], PATIENCE_SECONDS - 0.1) == []
    assert games([Waiter(1, 0)], PATIENCE_SECONDS) == [(1,)]


def test_a_partner_who_arrives_at_the_instant_of_the_time_out_is_preferred():
    assert games([Waiter(1, 0, last_partner=2), Waiter(2, PATIENCE_SECONDS)], PATIENCE_SECONDS) == [(1, 2)]


def test_two_tabs_of_one_person_are_not_a_pair():
    assert games([Waiter(1, 0, "a"), Waiter(1, 0, "b")], PATIENCE_SECONDS) == [(1,)]


def test_a_new_partner_elsewhere_is_preferred_but_a_classroom_can_play():
    assert games([Waiter(1, 0, "a", last_partner=3), Waiter(2, 0, "a"), Waiter(3, 0, "b"), Waiter(4, 0, "c")], 0) == [
        (1, 4),
        (2, 3),
    ]
    assert len(games([Waiter(n, 0, "school") for n in range(200)], 1)) == 100


def test_friends_wait_for_each_other_only():
    host, stranger = Waiter(1, 0, friend="code"), Waiter(2, 0)
    assert games([host, stranger], 100) == [(2,)]
    assert games([host, Waiter(3, 100, friend="other"), Waiter(4, 100, friend="code")], 100) == [(1, 4)]


waiters = st.builds(
    Waiter,
    st.integers(0, 30),
    st.floats(0, 10),
    st.sampled_from("ab"),
    st.sampled_from(["", "", "x"]),
    st.integers(0, 30),
)


@given(st.lists(waiters, max_size=40))
def test_nobody_is_seated_twice_and_at_most_one_plays_alone(queue):
    found = games(queue, 10)
    seated = [player for game in found for player in game]
    assert len(seated) == len(set(seated))
    assert sum(len(game) == 1 for game in found) <= 1
