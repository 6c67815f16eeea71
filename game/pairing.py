"""Who plays with whom. Nobody is paired with themselves, and nobody plays alone while another stranger waits."""

import re
from collections.abc import Iterable

from msgspec import Struct

FRIEND_CODE = re.compile(r"[A-Za-z0-9_-]{8,32}")
PATIENCE_SECONDS = 4  # then a stand-in plays, or someone who is playing alone is joined
# A pair's cost is how long it is worth waiting for a better one. Together they stay below the patience.
SAME_ADDRESS_SECONDS = 1.0  # they may share a room, and their agreement weighs less
REMATCH_SECONDS = 1.5  # a new partner is fresh evidence, and more fun
CONSIDERED = 8  # candidates for each player, which keeps a crowded lobby linear


class Waiter(Struct, frozen=True):
    player: int
    since: float
    address: str = ""
    friend: str = ""  # the code in a friend link; such a player waits for the same code only
    last_partner: int | None = None


def pair(waiters: Iterable[Waiter], now: float) -> list[tuple[Waiter, ...]]:
    """The games that can start now: two players each, or one who has waited long enough."""
    queue = sorted({waiter.player: waiter for waiter in waiters}.values(), key=lambda waiter: waiter.since)
    games: list[tuple[Waiter, ...]] = []
    hosts: dict[str, Waiter] = {}
    for waiter in queue:
        if host := hosts.pop(waiter.friend, None):
            games.append((host, waiter))
        elif waiter.friend:
            hosts[waiter.friend] = waiter

    strangers = [waiter for waiter in reversed(queue) if not waiter.friend]
    while strangers:
        first = strangers.pop()
        waited = now - first.since
        best = min(reversed(strangers[-CONSIDERED:]), key=lambda other: _cost(first, other), default=None)
        if best and _cost(first, best) <= waited:
            del strangers[strangers.index(best, -CONSIDERED)]
            games.append((first, best))
        elif waited >= PATIENCE_SECONDS:
            games.append((first,))
    return games


def _cost(one: Waiter, other: Waiter) -> float:
    rematch = one.last_partner == other.player or other.last_partner == one.player
    return SAME_ADDRESS_SECONDS * (one.address == other.address) + REMATCH_SECONDS * rematch
