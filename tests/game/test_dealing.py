from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from earmark.game.deal import Clip, Question
from earmark.game.dealing import Dealer
from earmark.game.deck import Card, Cue, Deck, Listener, Quiz, Recording
from earmark.game.scoring import verification_points

SOUNDS = [(1.0, 0.0), (0.8, 0.6), (0.6, 0.8), (0.0, 1.0), (-0.6, 0.8), (-1.0, 0.0)]


def cards(count, **details):
    return {n: Card(Clip(n), sound=SOUNDS[n % 6], **details) for n in range(count)}


def quiz(clip, *questions, barred=()):
    questions = tuple(Question(each) if isinstance(each, str) else each for each in questions)
    return Quiz(clip, questions, tuple(frozenset(barred) for _ in questions))


def recorded(player):
    return (Recording(player, (Cue(1.0, "piano"),)),)


def pair():
    return [Listener(1), Listener(2)]


def ids(deal):
    return [clips[0].id for clips in deal.clips]


def test_an_empty_deck_deals_nothing_and_one_clip_is_scouted():
    assert Dealer(Deck(), Random(0)).deal("describe", pair()) is None
    for kind in ("describe", "verify", "bonus"):
        assert Dealer(Deck(cards(1)), Random(0)).deal(kind, pair()).kind == "scout"


def test_the_best_clips_come_first_and_the_collection_is_covered():
    dealer, listeners = Dealer(Deck(cards(200)), Random(0)), pair()
    dealt = [set(ids(dealer.deal("describe", listeners))) for _ in range(120)]
    assert max(set().union(*dealt[:5])) < 25
    assert len(set().union(*dealt)) == sum(map(len, dealt))


@pytest.mark.parametrize("people", [1, 2])
def test_nothing_that_a_seat_sees_depends_on_the_coin(people):
    deck = cards(6, words={"slow": 0.9}) | {6: Card(Clip(6))}
    deck |= {n: replace(deck[n], recordings=recorded(9)) for n in (1, 4)}
    seen = {True: Counter(), False: Counter()}
    for seed in range(4000):
        deal = Dealer(Deck(deck), Random(seed)).deal("describe", pair()[:people])
        seen[deal.same].update(enumerate(ids(deal)))
    assert seen[True].total() / 8000 == pytest.approx(0.5, abs=0.03)
    for clip_in_seat in seen[True] | seen[False]:
        assert seen[True][clip_in_seat] == pytest.approx(seen[False][clip_in_seat], rel=0.2)


def test_a_stand_in_speaks_about_both_clips_in_one_way_and_never_replays_the_person():
    deck = cards(12, words={"slow": 0.9})
    deck |= {n: replace(deck[n], recordings=recorded(1 + n % 2)) for n in range(6)}
    dealer = Dealer(Deck(deck), Random(0))
    for _ in range(100):
        assert len({clip in (1, 3, 5) for clip in ids(dealer.deal("describe", [Listener(1)]))}) == 1
    only_own = Dealer(Deck(cards(5, recordings=recorded(1))), Random(0))
    assert {only_own.deal("describe", [Listener(1)]).kind for _ in range(20)} == {"scout"}
    assert "describe" in {only_own.deal("describe", [Listener(2)]).kind for _ in range(5)}


def test_better_players_get_clips_that_are_more_alike_but_never_two_of_one_track():
    def rivals(deck):
        deals = (Dealer(deck, Random(seed)).deal("describe", pair()) for seed in range(20))
        return {max(ids(deal)) for deal in deals if not deal.same}

    assert rivals(Deck(cards(6))) == {3}
    assert rivals(Deck(cards(6), skills={1: 1, 2: 1})) == {1}
    one_track = cards(6) | {n: replace(card, track=7) for n, card in cards(2).items()}
    assert rivals(Deck(one_track, skills={1: 1, 2: 1})) == {2}


def test_nobody_verifies_their_own_tag_or_answers_twice():
    deck = Deck(cards(3), (quiz(0, "own", barred=[1]), quiz(1, "said", "open")))
    dealer, listeners = Dealer(deck, Random(0)), [Listener(1), Listener(2, spoken={1: ("said",)})]
    assert [question.tag for question in dealer.deal("verify", listeners).questions] == ["open"]
    assert dealer.deal("verify", listeners).kind == "describe"


def test_a_new_deck_does_not_deal_again_what_is_still_being_played():
    deck = Deck(cards(30), (quiz(0, "a"), quiz(1, "b")))
    first = Dealer(deck, Random(0))
    assert ids(first.deal("verify", pair())) == [0, 0]
    assert ids(Dealer(deck, Random(0), first).deal("verify", pair())) == [1, 1]
    played = replace(deck, cards=deck.cards | {0: replace(deck.cards[0], listens=2)})
    assert ids(Dealer(played, Random(0), first).deal("verify", pair())) == [0, 0]


def stocked_with_checks():
    checks = [quiz(n, *"abcde", Question("known", "known", known=n % 2 == 0)) for n in range(100, 140)]
    audits = [quiz(n, Question("drawn", "audit"), *"abcd") for n in range(140, 300)]
    return Deck(cards(300), tuple(quiz(n, *"abcde") for n in range(100)), tuple(audits), tuple(checks))


@pytest.mark.parametrize("button", ["yes", "no"])
def test_pressing_one_button_loses_points_beside_an_honest_partner(button):
    random, points = Random(0), 0
    dealer = Dealer(stocked_with_checks(), random)
    for _ in range(600):
        questions = dealer.deal("verify", pair()).questions
        assert len(questions) == 5
        points += verification_points(questions, [button] * 5, random.choices(["yes", "no"], k=5))
    assert points < 0


def test_proven_players_are_spared_checks_but_not_audits():
    dealer = Dealer(replace(stocked_with_checks(), proven=frozenset({1, 2})), Random(0))
    asked = Counter(question.chosen for _ in range(600) for question in dealer.deal("verify", pair()).questions)
    assert asked["known"] < 60 < asked["audit"] < 120


def test_a_bonus_round_has_three_clips_and_the_odd_one_by_sound():
    deck = {n: card for n, card in cards(6).items() if n in (0, 1, 5)}
    deal = Dealer(Deck(deck), Random(0)).deal("bonus", pair())
    assert [{clip.id for clip in clips} for clips in deal.clips] == [{0, 1, 5}] * 2
    assert deal.odd == 5


@given(st.integers(1, 80), st.integers(1, 2), st.lists(st.sampled_from(["describe", "verify", "bonus"]), max_size=60))
def test_any_run_of_rounds_is_dealt_and_repeats_no_question(count, people, kinds):
    deck = Deck(cards(count, words={"slow": 0.9}), tuple(quiz(n, *"abcdefg") for n in range(0, count, 9)))
    dealer, listeners = Dealer(deck, Random(count)), pair()[:people]
    deals = [dealer.deal(kind, listeners) for kind in kinds]
    asked = [(ids(deal)[0], question.tag) for deal in deals for question in deal.questions]
    assert len(asked) == len(set(asked))
    assert all(bool(deal.questions) == (deal.kind == "verify") for deal in deals)
