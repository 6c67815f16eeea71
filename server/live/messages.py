"""What the parts of the live layer tell each other, within one node or between nodes."""

from msgspec import Struct

from earmark.game.commands import AnyMove
from earmark.game.deck import Listener
from earmark.game.pairing import Waiter


class Tagged(Struct, frozen=True, tag=True):
    pass


class Waits(Tagged, frozen=True):
    """To the lobby. A client repeats it, so a new lobby fills by itself."""

    waiter: Waiter
    listener: Listener
    node: int


class StopsWaiting(Tagged, frozen=True):
    player: int


class Matched(Tagged, frozen=True):
    """From the lobby to the node of the first player, which will run the game."""

    entrants: tuple[Waits, ...]


class Seated(Tagged, frozen=True):
    players: tuple[int, ...]


class Arrived(Tagged, frozen=True):
    """The player's one connection is now at this node."""

    player: int
    node: int


class Departed(Tagged, frozen=True):
    player: int
    node: int


class Moved(Tagged, frozen=True):
    player: int
    move: AnyMove


class RollCall(Tagged, frozen=True):
    """From a node that has taken over these players' games: whoever has their connections, say so."""

    players: tuple[int, ...]


Message = Waits | StopsWaiting | Matched | Seated | Arrived | Departed | Moved | RollCall
