import itertools

import pytest

from earmark.game.commands import Answer, Guess, Next, Pass, Pick, Say, Start
from earmark.game.deal import Question, kind_due
from earmark.game.events import RoundEnded
from earmark.game.rules import MOST_TAGS, Refused, Rules
from earmark.game.scoring import verification_points
from earmark.game.step import new_game
from support.seats import ANN, BOB, BONUS, DIFFERENT, SAME, SCOUT, A, B, C, Seats, verification


@pytest.mark.parametrize(("deal", "truth"), [(SAME, "same"), (DIFFERENT, "different")])
@pytest.mark.parametrize("guesses", list(itertools.product(["same", "different"], repeat=2)))
def test_both_score_only_when_both_are_right(deal, truth, guesses):
    seats = Seats().deal(deal)
    seats.guess(*guesses)
    assert seats.scores == ([60, 60] if guesses == (truth, truth) else [0, 0])


def test_a_streak_raises_the_points_until_a_round_is_lost():
    seats, points = Seats(), []
    for guess in ("same", "same", "same", "different", "same"):
        seats.deal(SAME).guess("same", guess)
        points.append(seats.view(0)["round"]["reveal"]["points"])
    assert points == [60, 80, 100, 0, 60]


def test_a_round_is_passed_when_both_agree_and_the_streak_stays():
    seats = Seats().deal(SAME)
    seats.guess("same", "same")
    seats.deal(SAME).move(0, Guess, "same")
    seats.move(1, Pass)
    assert seats.view(0)["round"]["partner"]["passing"]
    assert seats.game.round.phase == "playing"
    seats.move(0, Pass)
    assert (seats.game.round.outcome, seats.game.streak, seats.scores) == ("passed", 1, [60, 60])


def test_a_guess_is_final():
    seats = Seats().deal(SAME)
    seats.move(0, Guess, "same")
    with pytest.raises(Refused, match="already decided"):
        seats.move(0, Guess, "different")


def test_guesses_at_the_same_instant_end_the_round_once():
    seats = Seats().deal(SAME)
    seats.guess("same", "same")
    assert [ended.points for ended in seats.of(RoundEnded)] == [{ANN: 60, BOB: 60}]


def test_a_tag_is_kept_with_its_player_clip_round_time_outcome_and_echo():
    seats = Seats(same_address=True, friends=True).deal(DIFFERENT)
    seats.move(0, Say, "piano")
    seats.wait(2)
    seats.move(1, Say, "piano")
    seats.move(1, Say, "drums", True)
    seats.guess("different", "different")
    assert [(e.player_id, e.clip_id, e.tag, e.answer, e.at, e.echo) for e in seats.evidence] == [
        (ANN, A.id, "piano", 1, 1000, False),
        (BOB, B.id, "piano", 1, 1002, True),
        (BOB, B.id, "drums", -1, 1002, False),
    ]
    assert {(e.round, e.outcome, e.company, e.same_address) for e in seats.evidence} == {(1, "won", "friend", True)}


def test_a_move_sent_twice_counts_once_even_after_its_round():
    seats = Seats().deal(SAME)
    move = Say("piano", seat=0, round=1, id="m1")
    seats.apply(move)
    seats.apply(move)
    seats.guess("same", "same")
    before = seats.deal(SAME).game
    seats.apply(move)
    assert seats.game is before
    assert len(seats.evidence) == 1


def test_a_seat_gives_each_tag_once_and_only_so_many():
    seats = Seats().deal(SAME)
    for number in range(MOST_TAGS):
        seats.move(0, Say, f"tag {number}")
    for tag, reason in (("tag 0", "repeated"), ("another", "enough")):
        with pytest.raises(Refused) as refusal:
            seats.move(0, Say, tag)
        assert refusal.value.reason == reason


def test_verification_pays_for_agreement_and_keeps_each_answer_with_its_origin():
    seats = Seats().deal(verification(Question("piano", origin="svm"), Question("slow", "audit"), Question("sad")))
    for seat, answers in enumerate((("yes", "no", "unsure"), ("yes", "yes", "unsure"))):
        for question, answer in enumerate(answers):
            seats.move(seat, Answer, question, answer)
    assert seats.scores == [15, 15]
    assert seats.view(0)["round"]["reveal"]["answers"] == ("yes", "yes", "unsure")
    assert [(e.tag, e.answer, e.source, e.chosen, e.origin) for e in seats.evidence if e.player_id == ANN] == [
        ("piano", 1, "verified", "uncertain", "svm"),
        ("slow", -1, "verified", "audit", ""),
        ("sad", 0, "verified", "uncertain", ""),
    ]


@pytest.mark.parametrize("button", ["yes", "no"])
def test_a_pair_that_presses_one_button_loses_points(button):
    cards = [(*[Question("open")] * 4, Question("check", "known", known=truth)) for truth in (True, False)]
    assert sum(verification_points(card, [button] * 5, [button] * 5) for card in cards) < 0


def test_a_missed_check_costs_only_the_one_who_missed_and_never_more_than_they_have():
    seats = Seats().deal(SAME)
    seats.guess("same", "same")
    seats.deal(verification(Question("drums", "known", known=False)))
    seats.move(0, Answer, 0, "yes")
    seats.move(1, Answer, 0, "no")
    assert seats.scores == [0, 75]
    assert seats.of(RoundEnded)[-1].points == {ANN: -60, BOB: 15}


def test_a_bonus_round_compares_clips_and_not_positions():
    seats = Seats().deal(BONUS)
    seats.move(0, Pick, 1)
    seats.move(1, Pick, 2)
    assert seats.scores == [50, 50]
    assert seats.view(0)["round"]["reveal"]["pick"] == 1
    assert {(v.odd_id, v.first_id, v.second_id) for v in seats.of(RoundEnded)[0].comparisons} == {(B.id, A.id, C.id)}
    seats.deal(BONUS).move(0, Pick, 0)
    seats.move(1, Pick, 0)
    assert seats.scores == [50, 50]


def test_a_lone_scout_scores_and_leaves_a_recording():
    seats = Seats((ANN,)).deal(SCOUT)
    for tag in ("piano", "slow"):
        seats.wait(3)
        seats.move(0, Say, tag)
    seats.move(0, Next)
    assert seats.scores[0] == 20
    assert [(e.tag, e.at - 1000) for e in seats.evidence] == [("piano", 3), ("slow", 6)]


def test_a_stand_in_leaves_no_evidence_and_an_echo_of_it_is_marked():
    seats = Seats((ANN,)).deal(SAME)
    seats.move(1, Say, "piano")
    seats.move(0, Say, "piano")
    seats.guess("same", "same")
    assert [(e.player_id, e.echo, e.company, e.partner_id) for e in seats.evidence] == [(ANN, True, "machine", None)]
    assert [listen.player_id for listen in seats.of(RoundEnded)[0].listens] == [ANN]


def test_about_every_third_round_verifies():
    assert "".join(kind_due(Rules(), n)[0] for n in range(1, 10)) == "ddvdbvddv"
    assert {kind_due(Rules(verify_every=0, bonus_rounds=False), n) for n in range(1, 30)} == {"describe"}


def test_nobody_plays_with_themselves():
    with pytest.raises(ValueError, match="themselves"):
        new_game(Start(1, Rules(), (ANN, ANN)))
