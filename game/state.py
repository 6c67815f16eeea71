"""A game at one moment. Nothing here is ever changed; a step builds a new state.

So there are no cycles, and `gc=False` spares the collector the states of thousands of games.
"""

from typing import Literal, TypeVar

from msgspec import Struct

from earmark.game.commands import Offer
from earmark.game.deal import Clip, Deal
from earmark.game.events import Parting
from earmark.game.evidence import Company, Outcome
from earmark.game.rules import Rules

T = TypeVar("T")

# loading: the clock waits for the audio.  playing: tags and choices.  reveal: the secret is out.
Phase = Literal["loading", "playing", "reveal"]


class Said(Struct, frozen=True, gc=False):
    tag: str
    negated: bool
    echo: bool
    at: float


class Hand(Struct, frozen=True, gc=False):
    """What one seat has done in one round."""

    heard: bool = False
    said: tuple[Said, ...] = ()
    guess: str = ""
    answers: tuple[str, ...] = ()  # "" where not answered yet
    pick: int | None = None
    passing: bool = False
    finished: bool = False  # has given all that the round asks for
    acted_at: float = 0
    moving_on: bool = False
    points: int = 0


class Round(Struct, frozen=True, gc=False):
    number: int
    deal: Deal
    company: Company
    hands: tuple[Hand, Hand]
    phase: Phase
    began_at: float  # when the audio started; until then, when the round opened
    deadline: float  # of the phase
    outcome: Outcome = ""


class Tally(Struct, frozen=True, gc=False):
    """What the end screen shows."""

    clips: tuple[Clip, ...] = ()
    tags: int = 0
    agreed: int = 0  # tags that the partner, a person, gave the same clip independently
    answers: int = 0
    rounds: int = 0
    won: int = 0


class Seat(Struct, frozen=True, gc=False):
    player: int | None  # None for a stand-in from the start
    parting: Parting | None = None  # once set, a stand-in has the seat
    away_since: float | None = None
    failures: int = 0
    handled: tuple[str, ...] = ()
    score: int = 0
    tally: Tally = Tally()

    @property
    def person(self) -> int | None:
        """The player who sits here now."""
        return None if self.parting else self.player


class Game(Struct, frozen=True, gc=False):
    id: int
    rules: Rules
    seats: tuple[Seat, Seat]
    friends: bool
    same_address: bool
    clock: float  # seconds left at `running_since`, or now if the clock stands
    running_since: float | None = None
    round: Round | None = None
    upcoming: Offer | None = None  # dealt ahead, so that its audio can be fetched early
    dealt: int = 0  # rounds opened so far
    streak: int = 0
    over: bool = False

    @property
    def people(self) -> list[int]:
        """The seats that people sit in."""
        return [index for index, seat in enumerate(self.seats) if seat.person is not None]

    @property
    def live(self) -> bool:
        return self.seats[0].person is not None and self.seats[1].person is not None

    @property
    def has_room(self) -> bool:
        """Its player began alone, is still there, and could be joined by a person."""
        return self.seats[1].player is None and not self.over and self.seats[0].away_since is None

    @property
    def wants_deal(self) -> bool:
        return not self.over and self.upcoming is None

    def clock_at(self, now: float) -> float:
        return self.clock if self.running_since is None else max(0.0, self.clock - (now - self.running_since))


def put(pair: tuple[T, T], index: int, value: T) -> tuple[T, T]:
    return (value, pair[1]) if index == 0 else (pair[0], value)
