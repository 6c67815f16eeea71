"""What play leaves behind. Field names are the store's column names.

Only people leave evidence: a stand-in's words and guesses never appear here.
"""

from typing import Literal

from msgspec import Struct

YES, UNSURE, NO = 1, 0, -1

# Who was in the other seat. A replay or the machine is a stand-in: echoing one, or winning with one, proves nothing.
Company = Literal["stranger", "friend", "replay", "machine", ""]
# done: a round with no winner or loser.  unfinished: time ran out, or a player left.
Outcome = Literal["won", "lost", "passed", "done", "unfinished", ""]


class Evidence(Struct, frozen=True, gc=False):
    """One person's word on one tag of one clip."""

    tag: str
    clip_id: int
    player_id: int
    source: str  # typed, verified, solo, catalogue or researcher
    answer: int
    at: float
    game_id: int | None = None
    round: int | None = None
    outcome: Outcome = ""
    company: Company = ""
    partner_id: int | None = None
    same_address: bool = False
    echo: bool = False  # the partner had already shown this tag
    chosen: str = ""
    origin: str = ""
    probability: float | None = None


class Listen(Struct, frozen=True, gc=False):
    """One person hearing one clip."""

    clip_id: int
    player_id: int
    kind: str  # the round's kind, or solo
    at: float
    seconds: float
    game_id: int | None = None
    round: int | None = None
    outcome: Outcome = ""
    company: Company = ""
    partner_id: int | None = None
    same_address: bool = False
    guess: str = ""


class Comparison(Struct, frozen=True, gc=False):
    """One person's odd one out of three."""

    player_id: int
    odd_id: int
    first_id: int
    second_id: int
    at: float
    game_id: int
    round: int
