"""What an export reads beside the statements. No query here touches a name, a login or a participant's id."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from earmark.engine.arrays import Indices
from earmark.server.store.arrays import Records, parts_of, whole_numbers
from earmark.server.store.conditions import IGNORED_PLAYERS
from earmark.server.store.database import Database
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence, listens
from earmark.server.store.statements import tags_in_force

_NUMBERS = {"tag_id": "i4", "at": "f8", "game_id": "i8", "round": "i2", "probability": "f4"}
_TEXTS = ("outcome", "company", "chosen", "origin")


class Clip(NamedTuple):
    id: int
    name: str
    track_id: int | None
    path: str
    artist: str
    album: str
    title: str
    licence: str
    details: str
    start: float | None
    seconds: float | None
    ready: bool
    retired: bool


class Circumstances(NamedTuple):
    """A record for each of the statements' words that a player gave, in their order. A missing number is -1."""

    records: Records
    texts: list[str]
    """What the codes in `outcome`, `company`, `chosen` and `origin` stand for."""


class Listening(NamedTuple):
    listens: int
    seconds: float
    games: int


@contextmanager
def opened(database: Database) -> Iterator[Connection]:
    """A read in which SQLite caches few pages: an export passes over each table once, and is short of memory."""
    with database.read() as connection:
        if not database.is_sqlite:
            yield connection
            return
        usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        connection.exec_driver_sql("PRAGMA cache_size=-2000")
        try:
            yield connection
        finally:
            connection.exec_driver_sql(f"PRAGMA cache_size={usual}")


def all_clips(connection: Connection) -> list[Clip]:
    query = select(*(clips.c[field] for field in Clip._fields)).order_by(clips.c.id)
    return list(map(Clip._make, connection.execute(query).all()))


def pseudonyms(connection: Connection) -> dict[int, str]:
    query = select(players.c.id, players.c.pseudonym).where(players.c.id.not_in(IGNORED_PLAYERS))
    return {row.id: row.pseudonym for row in connection.execute(query)}


def circumstances(connection: Connection) -> Circumstances:
    query = (
        select(*(func.coalesce(evidence.c[name], -1) for name in _NUMBERS), *evidence.c[_TEXTS])
        .where(evidence.c.player_id.is_not(None), evidence.c.player_id.not_in(IGNORED_PLAYERS))
        .order_by(evidence.c.id)
    )
    kinds = np.dtype([*_NUMBERS.items(), *((name, "i2") for name in _TEXTS)])
    codes, parts = {"": 0}, [np.empty(0, kinds)]
    for rows in parts_of(connection, query):
        parts.append(part := np.empty(len(rows), kinds))
        for name, values in zip((*_NUMBERS, *_TEXTS), zip(*rows, strict=True), strict=True):
            if name in _TEXTS:
                for text in dict.fromkeys(values):
                    codes.setdefault(text, len(codes))
            part[name] = list(map(codes.__getitem__, values)) if name in _TEXTS else values
    records = np.concatenate(parts)
    return Circumstances(records[tags_in_force(connection)[records["tag_id"]] >= 0], list(codes))


def imported_counts(connection: Connection) -> Indices:
    """(3, rows): the clip, the tag before merges and the count of each trusted label, oldest first."""
    query = select(evidence.c.clip_id, evidence.c.tag_id, evidence.c.times).where(evidence.c.source == "imported")
    return whole_numbers(connection, query.order_by(evidence.c.id))


def listening(connection: Connection) -> Listening:
    """Of the players who count."""
    totals = select(
        func.count(), func.coalesce(func.sum(listens.c.seconds), 0), func.count(listens.c.game_id.distinct())
    )
    return Listening(*connection.execute(totals.where(listens.c.player_id.not_in(IGNORED_PLAYERS))).one())


def people_left_out(connection: Connection) -> tuple[int, int]:
    """How many are excluded, and how many have withdrawn."""
    excluded = func.count().filter(players.c.excluded & ~players.c.withdrawn)
    row = connection.execute(select(excluded, func.count().filter(players.c.withdrawn))).one()
    return row[0], row[1]
