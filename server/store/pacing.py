"""Background work that does not hold up games, which need a core and SQLite's one writer."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import ParamSpec, TypeVar

from sqlalchemy import Connection, select

from earmark.server.store.activity import count_playing
from earmark.server.store.campaign import Campaign
from earmark.server.store.database import Database
from earmark.server.store.schema.play import games

P = ParamSpec("P")
T = TypeVar("T")

ROWS_DURING_PLAY = 400  # about 4 ms of writing
ROWS_AT_REST = 25_000
CROWD = 500  # players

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


def in_spare_time(database: Database, work: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    """While a crowd plays, `work` gets only the processor time that is left over. So it must not take the write lock.

    A merely nice process keeps a core to itself, while the games share the other with a proxy or their own commits.
    """
    with database.read() as connection:
        crowded = count_playing(connection) >= CROWD
    if not crowded:
        return work(*arguments, **options)
    with ThreadPoolExecutor(1, initializer=_give_way) as thread:  # one of its own, since only root may go back
        return thread.submit(work, *arguments, **options).result()


def _give_way() -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # some sandboxes forbid it
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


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
