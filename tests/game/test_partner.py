from random import Random

import pytest

from earmark.game.commands import Answer, Guess, Pick, Say
from earmark.game.deal import Deal, Question
from earmark.game.deck import Card, Cue, Recording
from earmark.game.partner import lexicon_of, next_move, write_script
from support.seats import ANN, BOB, BONUS, DIFFERENT, SAME, A, B, C, Seats, verification

PIANO = Card(A, (Recording(BOB, (Cue(2.5, "piano"), Cue(7, "drums", True))),), {"slow": 0.8, "sad": 0.6, "jazz": 0.1})
ROCK = Card(B, words={"guitar": 0.9, "drums": 0.9, "loud": 0.7})
LEXICON = lexicon_of([PIANO, ROCK, Card(C, words={"flute": 0.9})], ["banjo"])


def stand_in_plays(seats, card, seed=0):
    script, moves = write_script(card, ANN, Random(seed)), []
    while planned := next_move(seats.game, script, LEXICON):
        seats.now = max(seats.now, planned[0])
        seats.apply(planned[1])
        moves.append((seats.now - 1000, planned[1]))
    return moves


def test_a_replay_keeps_the_recordings_words_and_timing():
    moves = stand_in_plays(Seats((ANN,)).deal(SAME, replay=True), PIANO)
    assert [(at, move.tag, move.negated) for at, move in moves] == [(2.5, "piano", False), (7, "drums", True)]


def test_nobody_meets_their_own_recording():
    script = write_script(PIANO, BOB, Random(0))
    assert script.author is None
    assert {cue.tag for cue in script.cues} == {"slow", "sad"}


@pytest.mark.parametrize(("deal", "card", "truth"), [(SAME, PIANO, "same"), (DIFFERENT, ROCK, "different")])
@pytest.mark.parametrize(
    ("tags", "outcome"), [(["piano", "slow", "banjo"], "won"), (["asdf", "qwer"], "lost"), ([], "lost")]
)
def test_a_good_description_wins_and_junk_loses(deal, card, truth, tags, outcome):
    seats = Seats((ANN,)).deal(deal)
    for tag in tags:
        seats.move(0, Say, tag)
    seats.move(0, Guess, truth)
    stand_in_plays(seats, card)
    assert seats.game.round.outcome == outcome


@pytest.mark.parametrize("tag", ["guitar", "piano", "banjo"])
def test_the_guess_does_not_depend_on_the_persons_clip(tag):
    guesses = set()
    for secret in (A, B):
        seats = Seats((ANN,)).deal(Deal("describe", ((secret,), (B,))))
        seats.move(0, Say, tag)
        seats.move(0, Guess, "same")
        guesses.add(stand_in_plays(seats, ROCK)[-1][1].guess)
    assert len(guesses) == 1


def test_the_machine_answers_questions_and_picks_the_odd_one_out():
    seats = Seats((ANN,)).deal(verification(Question("piano", probability=0.8), Question("rock", probability=0.2)))
    seats.move(0, Answer, 0, "yes")
    seats.move(0, Answer, 1, "no")
    stand_in_plays(seats, PIANO)
    seats.deal(BONUS).move(0, Pick, 1)
    stand_in_plays(seats, PIANO)
    assert seats.scores[0] == 2 * 15 + 50
