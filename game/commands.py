"""Everything that can happen to a game. The event log stores these, with their times, as JSON."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from earmark.game.deal import Deal
from earmark.game.rules import Rules


class Tagged(Struct, frozen=True, gc=False, tag=str.lower, omit_defaults=True):
    """In JSON, `type` is the class's name in lower case."""


class Start(Tagged, frozen=True):
    game: int
    rules: Rules
    players: tuple[int, ...]  # one or two; a stand-in takes the empty seat
    friends: bool = False
    same_address: bool = False


class Offer(Tagged, frozen=True):
    """The next round's deal, or None when nothing is left to deal."""

    deal: Deal | None
    replay: bool = False  # the stand-in, if there is one, speaks from a recording


class Join(Tagged, frozen=True):
    """A person takes over from the stand-in of a game that began alone. The clock starts afresh."""

    player: int
    same_address: bool = False


class Tick(Tagged, frozen=True):
    """Time has reached `due(game)`."""


class Away(Tagged, frozen=True):
    seat: int


class Back(Tagged, frozen=True):
    seat: int


class Resume(Tagged, frozen=True):
    """The server was down for this long. That time is given back, and everyone is away until they reconnect."""

    seconds: float


class Move(Tagged, frozen=True, kw_only=True):
    """What a seat does. Sending the same `id` again changes nothing."""

    seat: int = 0
    round: int
    id: Annotated[str, Meta(max_length=32)] = ""


class Hear(Move, frozen=True):
    """The round's audio is ready to play."""


class Fail(Move, frozen=True):
    """The round's audio does not play."""


class Say(Move, frozen=True):
    tag: str
    negated: bool = False


class Guess(Move, frozen=True):
    guess: Literal["same", "different", "unsure"]  # a stand-in is unsure when nothing typed means anything to it


class Pass(Move, frozen=True):
    """Offer to skip the round, or agree to."""


class Answer(Move, frozen=True):
    question: int
    answer: Literal["yes", "no", "unsure"]


class Pick(Move, frozen=True):
    position: int  # among the seat's own three clips


class Next(Move, frozen=True):
    """Done with a scouting round, or with looking at the reveal."""


class Leave(Move, frozen=True):
    """Give up the seat, in whichever round."""


AnyMove = Hear | Fail | Say | Guess | Pass | Answer | Pick | Next | Leave
Command = Start | Offer | Join | Tick | Away | Back | Resume | AnyMove
