"""Writing many rows without holding up games, which wait for SQLite's one writer."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from sqlalchemy import Connection, select

from earmark.server.store.campaign import Campaign
from earmark.server.store.database import Database
from earmark.server.store.schema.play import games

T = TypeVar("T")

ROWS_DURING_PLAY = 400  # about 4 ms of writing
ROWS_AT_REST = 25_000

_RUNNING_GAME = select(games.c.id).where(games.c.node.is_not(None)).limit(1)


def write_in_turns(
    database: Database, rows: Iterable[T], write: Callable[[Connection, list[T]], object], *, weight: float = 1
) -> None:
    """Call `write` on the rows, a part in each transaction. One of them costs as much as `weight` plain rows.

    SQLite keeps no queue of waiting writers: they poll. So while a game runs, each turn is followed by a longer pause.
    """
    remaining = iter(rows)
    while True:
        with database.read() as connection:
            playing = database.is_sqlite and connection.scalar(_RUNNING_GAME) is not None
        part = list(islice(remaining, max(1, int((ROWS_DURING_PLAY if playing else ROWS_AT_REST) / weight))))
        if not part:
            return
        with database.write() as connection:
            started = time.monotonic()
            write(connection, part)
        if playing:
            time.sleep(3 * (time.monotonic() - started))


@contextmanager
def alone(campaign: Campaign, name: str) -> Iterator[None]:
    """Wait until no other process does the named work. What it read then stays true between its transactions."""
    locks = campaign.locks()
    try:
        while not locks.take(name):
            time.sleep(0.1)
        yield
    finally:
        locks.close()
