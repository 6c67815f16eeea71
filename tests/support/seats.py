"""A game with no server: commands go straight to `step`, on a clock that the test moves."""

import msgspec

from earmark.game import timing
from earmark.game.commands import Guess, Hear, Next, Offer, Start, Tick
from earmark.game.deal import Clip, Deal
from earmark.game.events import RoundEnded
from earmark.game.rules import Rules
from earmark.game.step import new_game, step
from earmark.game.view import view

ANN, BOB = 11, 22
A, B, C = (Clip(n, f"Title {n}", f"Artist {n}", "CC0") for n in (7001, 7002, 7003))
SAME = Deal("describe", ((A,), (A,)))
DIFFERENT = Deal("describe", ((A,), (B,)))
SCOUT = Deal("scout", ((A,), (A,)))
BONUS = Deal("bonus", ((A, B, C), (C, A, B)), odd=B.id)


def verification(*questions):
    return Deal("verify", ((A,), (A,)), questions)


class Seats:
    def __init__(self, players=(ANN, BOB), **start):
        self.game = new_game(Start(1, Rules(), players, **start))
        self.now, self.events = 1000.0, []

    def apply(self, command):
        self.game, events = step(self.game, command, self.now)
        self.events += events

    def move(self, seat, kind, *arguments, **fields):
        self.apply(kind(*arguments, seat=seat, round=self.game.round.number, **fields))

    def deal(self, deal, replay=False):
        """Leave any reveal, and start playing this deal."""
        if self.game.round:
            for seat in self.game.people:
                self.move(seat, Next)
        self.apply(Offer(deal, replay))
        for seat in self.game.people:
            self.move(seat, Hear)
        return self

    def guess(self, first, second):
        self.move(0, Guess, first)
        self.move(1, Guess, second)

    def wait(self, seconds):
        end = self.now + seconds
        while (due := timing.due(self.game)) is not None and due <= end:
            self.now = max(due, self.now)
            self.apply(Tick())
        self.now = end

    def view(self, seat):
        seen = view(self.game, seat, self.now, lambda game, round, seat, _clip: f"/audio/{game}-{round}-{seat}")
        return msgspec.to_builtins(seen)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def scores(self):
        return [seat.score for seat in self.game.seats]

    @property
    def evidence(self):
        return [item for ended in self.of(RoundEnded) for item in ended.evidence]
