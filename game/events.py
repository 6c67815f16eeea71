"""What a step tells the world outside the game."""

from typing import Literal

from msgspec import Struct

from earmark.game.evidence import Comparison, Evidence, Listen

Parting = Literal["finished", "left", "away", "idle", "silent"]


class RoundEnded(Struct, frozen=True, gc=False):
    evidence: tuple[Evidence, ...]
    listens: tuple[Listen, ...]
    comparisons: tuple[Comparison, ...]
    points: dict[int, int]  # by player


class PlaybackFailed(Struct, frozen=True):
    player: int
    clip: int


class Parted(Struct, frozen=True):
    player: int
    seat: int
    parting: Parting
    score: int


class GameEnded(Struct, frozen=True):
    """Follows the last `Parted`."""


Event = RoundEnded | PlaybackFailed | Parted | GameEnded
