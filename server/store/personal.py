"""All that is stored about one person, as a copy for them.

A table is personal if it has a `player_id` column, so a new one is covered without being named here.
"""

import json
from typing import Any

from sqlalchemy import Connection, Select, Table, func, select

from earmark.server.store.conditions import no_longer_secret
from earmark.server.store.schema import metadata
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.people import consent_texts, consents, players
from earmark.server.store.schema.play import log, seats
from earmark.server.store.schema.testimony import evidence, listens

# About other people, or a secret of the game.
WITHHELD = ("id", "player_id", "partner_id", "same_address", "beeps", "deal", "chosen")
PROFILE = ("name", "pseudonym", "role", "created_at", "points", "invited", "excluded")


def summary(connection: Connection, player: int) -> dict[str, Any]:
    words = select(func.count()).where(evidence.c.player_id == player).scalar_subquery()
    seconds = select(func.coalesce(func.sum(listens.c.seconds), 0)).where(listens.c.player_id == player)
    query = select(players.c.pseudonym, words.label("words"), seconds.scalar_subquery().label("seconds"))
    return dict(connection.execute(query.where(players.c.id == player)).mappings().one())


def copy(connection: Connection, player: int) -> dict[str, Any]:
    """It covers ended games only: a running game's clips are still its secret."""
    profile = select(*(players.c[name] for name in PROFILE)).where(players.c.id == player)
    found: dict[str, Any] = {"profile": _records(connection, profile)[0]}
    for table in tables():
        query = select(*_readable(table)).where(table.c.player_id == player).order_by(*table.primary_key)
        if "game_id" in table.c:
            query = query.where(no_longer_secret(table, player))
        found[table.name] = _records(connection, query)
    accepted = select(consent_texts).join(consents, consents.c.version == consent_texts.c.version)
    found["consent_texts"] = _records(connection, accepted.where(consents.c.player_id == player))
    played = select(seats.c.game_id).where(seats.c.player_id == player)
    typed = select(log).where(log.c.game_id.in_(played), log.c.author == player).order_by(log.c.at)
    found["game_log"] = [
        {"game_id": row.game_id, "at": row.at, "move": json.loads(row.command)} for row in connection.execute(typed)
    ]
    return found


def tables() -> list[Table]:
    return [table for table in reversed(metadata.sorted_tables) if "player_id" in table.c]


def _records(connection: Connection, query: Select[Any]) -> list[dict[str, Any]]:
    rows = connection.execute(query)
    names = list(map(str, rows.keys()))  # SQLAlchemy's own kind of string is no key for JSON
    return [dict(zip(names, row, strict=True)) for row in rows.all()]


def _readable(table: Table) -> list[Any]:
    """The columns, with clips and tags by name."""
    columns: list[Any] = []
    for column in table.c:
        target = next((named for named in (clips, tags) if column.references(named.c.id)), None)
        if target is not None:
            name = select(target.c.name).where(target.c.id == column).scalar_subquery()
            columns.append(name.label(column.name.removesuffix("_id")))
        elif column.name not in WITHHELD:
            columns.append(column)
    return columns
