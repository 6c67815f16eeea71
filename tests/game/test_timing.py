import pytest

from earmark.game import rules
from earmark.game.commands import Away, Back, Fail, Guess, Hear, Join, Leave, Offer, Resume, Say
from earmark.game.events import GameEnded, Parted, PlaybackFailed
from earmark.game.rules import Refused
from support.seats import ANN, BOB, DIFFERENT, SAME, A, B, Seats


def partings(seats):
    return [(event.player, event.parting) for event in seats.of(Parted)]


def test_a_game_lasts_three_minutes():
    seats = Seats()
    while not seats.game.over:
        seats.deal(SAME).wait(min(20, seats.game.clock))
        if seats.game.round.phase == "playing":
            seats.guess("same", "same")
        if seats.game.clock_at(seats.now) == 0:
            seats.wait(rules.REVEAL_SECONDS)
    assert seats.now == 1000 + 180 + rules.REVEAL_SECONDS
    assert partings(seats) == [(ANN, "finished"), (BOB, "finished")]
    assert seats.view(0)["summary"]["won"] == 8


def test_the_clock_waits_until_both_hear_the_clip():
    seats = Seats()
    seats.apply(Offer(SAME))
    seats.move(0, Hear)
    seats.wait(5)
    with pytest.raises(Refused, match="not begun"):
        seats.move(0, Say, "piano")
    seats.move(1, Hear)
    assert seats.view(0)["clock"] == {"left": 180, "running": True}


def test_a_failed_playback_deals_again_yields_nothing_and_costs_no_time():
    seats = Seats().deal(DIFFERENT)
    seats.apply(Offer(SAME))
    seats.move(0, Say, "piano")
    seats.wait(4)
    seats.move(1, Fail)
    assert (seats.game.round.number, seats.game.round.phase, seats.game.clock) == (2, "loading", 180)
    assert seats.events == [PlaybackFailed(BOB, B.id)]


def test_a_player_who_stays_on_the_instructions_is_replaced():
    seats = Seats()
    for _ in range(rules.FAILURES):
        seats.apply(Offer(SAME))
        seats.move(0, Hear)
        seats.wait(rules.LOAD_SECONDS)
    assert partings(seats) == [(BOB, "silent")]
    assert seats.deal(SAME).game.round.company == "machine"
    assert (seats.evidence, seats.game.clock) == ([], 180)


@pytest.mark.parametrize("ticked", [True, False])
def test_a_guess_after_the_end_of_the_round_is_refused(ticked):
    seats = Seats((ANN,)).deal(SAME)
    if ticked:
        seats.wait(rules.ROUND_SECONDS)
    else:
        seats.now += rules.ROUND_SECONDS
    with pytest.raises(Refused, match="has ended"):
        seats.move(0, Guess, "same")


def test_a_short_absence_changes_nothing_but_a_long_one_brings_a_stand_in():
    seats = Seats().deal(SAME)
    seats.move(1, Say, "piano")
    seats.apply(Away(1))
    seats.wait(rules.GRACE_SECONDS - 1)
    assert seats.view(0)["partner"] == {"live": True, "away": True, "left": False}
    seats.apply(Back(1))
    seats.apply(Away(1))
    seats.wait(rules.GRACE_SECONDS)
    assert partings(seats) == [(BOB, "away")]
    assert seats.view(0)["partner"] == {"live": False, "away": False, "left": True}
    assert [(e.tag, e.outcome) for e in seats.evidence] == [("piano", "unfinished")]


def test_an_idle_partner_is_replaced_and_not_the_one_who_waits_for_them():
    seats = Seats().deal(SAME)
    seats.move(0, Say, "piano")
    seats.wait(rules.IDLE_SECONDS)
    assert partings(seats) == [(BOB, "idle")]


def test_the_game_ends_when_the_last_person_leaves_or_nothing_is_left_to_deal():
    left, empty = Seats((ANN,)).deal(SAME), Seats()
    left.move(0, Leave)
    empty.apply(Offer(None))
    assert left.events[-1] == empty.events[-1] == GameEnded()
    assert left.view(0)["summary"]["tracks"] == [{"title": A.title, "artist": A.artist, "licence": "CC0"}]


def test_an_outage_is_given_back():
    seats = Seats().deal(SAME)
    seats.wait(10)
    seats.now += 500
    seats.apply(Resume(500))
    assert (seats.view(0)["clock"]["left"], seats.view(0)["round"]["left"]) == (170, rules.ROUND_SECONDS - 10)
    assert seats.view(0)["partner"]["away"]


def test_a_newcomer_takes_over_from_the_stand_in_and_gets_a_whole_game():
    seats = Seats((ANN,)).deal(SAME)
    seats.wait(20)
    seats.move(0, Say, "piano")
    seats.apply(Join(ANN))
    assert not seats.game.live
    seats.apply(Join(BOB))
    assert (seats.deal(SAME).game.round.company, seats.game.clock) == ("stranger", 180)
    assert [(e.tag, e.company) for e in seats.evidence] == [("piano", "machine")]
