"""Which clips and questions a round gets. A deal looks at a bounded number of cards, whatever the deck's size.

The deck says what is worth hearing; the dealer fits that to the people at the table. In a describing round it picks
two clips, shuffles them, and only then tosses the coin for Same. So neither a seat's clip, nor the kind of round, nor
whether a stand-in has a recording says anything about the coin.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import mul
from random import Random
from typing import Generic, TypeVar

from earmark.game.deal import Deal, Kind, Question
from earmark.game.deck import Card, Deck, Listener, Quiz
from earmark.game.rules import MOST_QUESTIONS

SAME_SHARE = 0.5
AUDIT_SHARE = 0.15  # of verification rounds
# The share of verification rounds that seek a known answer. The first is high enough that one button alone loses
# points; someone who only presses one is never proven.
CHECK_SHARE, PROVEN_CHECK_SHARE = 0.8, 0.1
SCOUT_SHARE = 0.25  # when a stand-in cannot speak about the clip most worth hearing, but can about others
SECOND_OPINION_SHARE = 0.5  # of a stand-in's rounds go to recorded clips, where a second person can make a label
TOO_ALIKE = 0.9  # nobody could tell two such clips apart in words
_LOOK = 64  # cards looked at in one pile
_RIVALS = 10  # clips from which the other one of a describing round is picked
_REMEMBERED = 512  # deals that may still be in play when the next deck comes

Item = TypeVar("Item")


class _Pile(Generic[Item]):
    """Best first. What has been dealt goes to the bottom."""

    def __init__(self, items: Iterable[tuple[int, Item]]) -> None:
        self._items = OrderedDict(items)

    def top(self) -> list[Item]:
        return list(islice(self._items.values(), _LOOK))

    def bury(self, clip: int) -> None:
        if clip in self._items:
            self._items.move_to_end(clip)

    def turn(self) -> None:
        """Bring up other cards, when none at the top would do."""
        if len(self._items) > _LOOK:
            for clip in list(islice(self._items, _LOOK // 2)):
                self.bury(clip)


class Dealer:
    """Deals from one deck. Given the `previous` deck's dealer, it does not deal again what is still being played."""

    def __init__(self, deck: Deck, rng: Random, previous: "Dealer | None" = None) -> None:
        self.deck, self._rng = deck, rng
        self._all = list(deck.cards.values())
        self._cards = _Pile(deck.cards.items())
        self._recorded = _Pile((card.clip.id, card) for card in self._all if card.recordings)
        self._worded = _Pile((card.clip.id, card) for card in self._all if card.words)
        self._quizzes = _Pile((quiz.clip, quiz) for quiz in deck.quizzes)
        self._audits = list(deck.audits)
        rng.shuffle(self._audits)  # several processes deal from one deck
        self._checks = {
            truth: _Pile((quiz.clip, quiz) for quiz in deck.checks if any(q.known is truth for q in quiz.questions))
            for truth in (True, False)
        }
        self._in_play: OrderedDict[tuple[int, bool], int] = OrderedDict()  # (clip, as a quiz): its listens when dealt
        for (clip, as_quiz), listens in previous._in_play.items() if previous else ():
            if clip in deck.cards and deck.cards[clip].listens == listens:
                self._bury(deck.cards[clip], as_quiz)

    def deal(self, kind: Kind, listeners: Sequence[Listener]) -> Deal | None:
        """A round for two people, or for one in seat 0 beside a stand-in. None only when the deck has no card."""
        if not self._all:
            return None
        wanted = self._verification(listeners) if kind == "verify" else self._bonus() if kind == "bonus" else None
        deal = wanted or self._describing(listeners)
        for listener, clips in zip(listeners, deal.clips, strict=False):
            listener.heard.update(clip.id for clip in clips)
            listener.note(clips[0].id, (question.tag for question in deal.questions))
        return deal

    def _bury(self, card: Card, as_quiz: bool) -> None:
        piles = (self._quizzes, *self._checks.values()) if as_quiz else (self._cards, self._recorded, self._worded)
        for pile in piles:
            pile.bury(card.clip.id)
        self._in_play[card.clip.id, as_quiz] = card.listens
        self._in_play.move_to_end((card.clip.id, as_quiz))
        if len(self._in_play) > _REMEMBERED:
            self._in_play.popitem(last=False)

    def _describing(self, listeners: Sequence[Listener]) -> Deal:
        cards = _freshest(self._cards, listeners, lambda _: True)
        candidates = cards if len(listeners) == 2 else self._speakable(cards[0], listeners[0])
        if len(candidates) < 2:
            self._bury(cards[0], False)
            return Deal("scout", ((cards[0].clip,), (cards[0].clip,)))
        skill = min(self.deck.skills.get(listener.player, 0.0) for listener in listeners)
        pair = [candidates[0], _rival(candidates[0], candidates[1:], skill)]
        self._rng.shuffle(pair)
        if self._rng.random() < SAME_SHARE:
            pair[1] = pair[0]
        for card in pair[: len(listeners)]:
            self._bury(card, False)
        return Deal("describe", ((pair[0].clip,), (pair[1].clip,)))

    def _speakable(self, best: Card, person: Listener) -> list[Card]:
        """Clips that a stand-in speaks about in the same way: all from recordings, or all from words."""

        def replayable(card: Card) -> bool:
            return any(recording.player != person.player for recording in card.recordings)

        if not (best.words or replayable(best)) and self._rng.random() < SCOUT_SHARE:
            return []
        recorded = _freshest(self._recorded, [person], replayable)
        worded = _freshest(self._worded, [person], lambda card: bool(card.words) and not replayable(card))
        replay_first = replayable(best) or self._rng.random() < SECOND_OPINION_SHARE
        choices = [cards for cards in ((recorded, worded) if replay_first else (worded, recorded)) if len(cards) > 1]
        for cards in choices:
            if _is_new(cards[0], [person]):
                return cards
        return choices[0] if choices and not _is_new(best, [person]) else []

    def _verification(self, listeners: Sequence[Listener]) -> Deal | None:
        proven = all(listener.player in self.deck.proven for listener in listeners)
        checking = self._rng.random() < (PROVEN_CHECK_SHARE if proven else CHECK_SHARE)
        truth = self._rng.random() < 0.5
        found = _fullest(self._quizzes, listeners, None)
        if not (found and found[0].urgent):
            if self._rng.random() < AUDIT_SHARE:
                found = self._audit(listeners) or found
            elif checking and not proven:
                found = _fullest(self._checks[truth], listeners, truth) or found
        if found is None:
            return None
        quiz, questions = found
        checks = [q for known in (truth, not truth) for q in [q for q in questions if q.known is known][:1]]
        checks = [q for q in checks if checking and (q.known is truth or not proven)]
        asked = [*checks, *(q for q in questions if q.known is None)][:MOST_QUESTIONS]
        self._rng.shuffle(asked)  # a question's place must not tell the machine's confidence
        card = self.deck.cards[quiz.clip]
        self._bury(card, True)
        return Deal("verify", ((card.clip,), (card.clip,)), tuple(asked))

    def _audit(self, listeners: Sequence[Listener]) -> tuple[Quiz, list[Question]] | None:
        for quiz in reversed(self._audits[-_LOOK:]):
            questions = _open_questions(quiz, listeners)
            if questions and questions[0].chosen == "audit":
                self._audits.remove(quiz)
                return quiz, questions
        return None

    def _bonus(self) -> Deal | None:
        if len(self._all) < 3:
            return None
        cards = self._rng.sample(self._all, 3)
        if not all(card.sound for card in cards):
            return None
        odd = max(range(3), key=lambda index: _similarity(cards[index - 1], cards[index - 2]))
        first, second = (tuple(card.clip for card in self._rng.sample(cards, 3)) for _ in range(2))
        return Deal("bonus", (first, second), odd=cards[odd].clip.id)


def _is_new(card: Card, listeners: Sequence[Listener]) -> bool:
    return not any(card.clip.id in each.heard or each.player in card.describers for each in listeners)


def _freshest(pile: _Pile[Card], listeners: Sequence[Listener], fits: Callable[[Card], bool]) -> list[Card]:
    """The best few cards that fit. Those that someone here has heard come in only to make up a pair."""
    fitting = [card for card in pile.top() if fits(card)]
    new = list(islice((card for card in fitting if _is_new(card, listeners)), _RIVALS + 1))
    if len(new) > 1:
        return new
    pile.turn()
    return (new + [card for card in fitting if card not in new])[: _RIVALS + 1]


def _similarity(one: Card, other: Card) -> float:
    return 1.0 if one.track is not None and one.track == other.track else sum(map(mul, one.sound, other.sound))


def _rival(card: Card, others: list[Card], skill: float) -> Card:
    """As alike as any two clips for a beginner; for the best players, the most alike that can be told apart."""
    ranked = sorted(((_similarity(card, other), place) for place, other in enumerate(others)))
    fair = [place for similarity, place in ranked if similarity < TOO_ALIKE] or [ranked[0][1]]
    return others[fair[round((1 + skill) / 2 * (len(fair) - 1))]]


def _open_questions(quiz: Quiz, listeners: Sequence[Listener]) -> list[Question]:
    return [
        question
        for question, barred in zip(quiz.questions, quiz.barred, strict=True)
        if not any(each.player in barred or question.tag in each.spoken.get(quiz.clip, ()) for each in listeners)
    ]


def _fullest(
    pile: _Pile[Quiz], listeners: Sequence[Listener], truth: bool | None
) -> tuple[Quiz, list[Question]] | None:
    """The first quiz whose best question is open to these people, or else the first with any that is.

    With `truth`, it must also hold a known answer of that kind for them.
    """
    second_best = None
    for quiz in pile.top():
        questions = _open_questions(quiz, listeners)
        if questions and questions[0].known is None and any(question.known is truth for question in questions):
            if questions[0] is quiz.questions[0]:
                return quiz, questions
            second_best = second_best or (quiz, questions)
    pile.turn()
    return second_best
