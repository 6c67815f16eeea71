"""All that is stored about one person: a copy for them, and its removal when they withdraw.

A table is personal if it has a `player_id` column, so a new one is covered without being named here.
"""

import json
import sqlite3
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, Table, exists, func, select

from earmark.server.errors import InputError
from earmark.server.store import games, moderation, revisions, settings, steps, submissions
from earmark.server.store.database import Database
from earmark.server.store.schema import metadata
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.people import consent_texts, consents, players, reports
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
    found: dict[str, Any] = {"profile": dict(connection.execute(profile).mappings().one())}
    running = select(seats.c.game_id).where(seats.c.player_id == player, seats.c.left_at.is_(None))
    for table in _personal_tables():
        query = select(*_readable(table)).where(table.c.player_id == player).order_by(*table.primary_key)
        if "game_id" in table.c:
            query = query.where(table.c.game_id.is_(None) | table.c.game_id.not_in(running))
        found[table.name] = [dict(row) for row in connection.execute(query).mappings()]
    accepted = select(consent_texts).join(consents, consents.c.version == consent_texts.c.version)
    found["consent_texts"] = [
        dict(r) for r in connection.execute(accepted.where(consents.c.player_id == player)).mappings()
    ]
    played = select(seats.c.game_id).where(seats.c.player_id == player)
    typed = select(log).where(log.c.game_id.in_(played), log.c.author == player).order_by(log.c.at)
    found["game_log"] = [
        {"game_id": row.game_id, "at": row.at, "move": json.loads(row.command)} for row in connection.execute(typed)
    ]
    return found


def withdraw(connection: Connection, player: int) -> None:
    """Delete what the person gave. Their row stays, emptied, because games refer to it; so does the pseudonym, by which
    researchers can find their rows in a copy that was exported before."""
    if connection.scalar(select(players.c.role).where(players.c.id == player)) == "researcher":
        raise InputError("A researcher cannot withdraw, since the campaign's known answers and history rest on them.")
    submissions.detach(connection, player, settings.load(connection).prolific_minutes * 60)
    emptied = {"name": "", "login": None, "password": None, "points": 0, "consent": 0, "withdrawn": True}
    connection.execute(players.update().where(players.c.id == player).values(epoch=players.c.epoch + 1, **emptied))
    _erase(connection, player)
    revisions.bump(connection, "withdrawals")


def sweep(connection: Connection, player: int) -> None:
    """Delete what a request that was under way at the withdrawal stored after it."""
    if connection.scalar(select(exists().where(evidence.c.player_id == player))):
        _erase(connection, player)


def empty_journal(database: Database) -> None:
    """SQLite's write-ahead log holds old copies of pages until it is written over, which may take days."""
    if database.is_sqlite:
        # A connection of its own, which soon gives up: while it waits for a reader, games wait for it.
        with closing(sqlite3.connect(str(database.engine.url.database), timeout=0.05)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _erase(connection: Connection, player: int) -> None:
    used = set(connection.scalars(select(evidence.c.tag_id).where(evidence.c.player_id == player).distinct()))
    concerning = (reports.c.player_id == player) | (reports.c.partner_id == player)  # a reason may quote them
    removed = connection.scalars(reports.delete().where(concerning).returning(reports.c.id)).all()
    for table in _personal_tables():
        if table is not seats:
            connection.execute(table.delete().where(table.c.player_id == player))
    games.blank_words(connection, player)
    # A renamed tag keeps its first name as a spelling, and that name was the person's word.
    spoken = tags.alias()
    abandoned = select(spoken.c.id).where(spoken.c.id.in_(used), ~exists().where(evidence.c.tag_id == spoken.c.id))
    used.update(connection.scalars(select(tags.c.id).where(tags.c.merged_into.in_(abandoned))))
    dropped = moderation.drop_unused(connection, used)
    steps.forget_about(connection, dropped, {("players", player), *(("reports", report) for report in removed)})
    revisions.bump(connection, "moderation", "vocabulary")


def _personal_tables() -> list[Table]:
    return [table for table in reversed(metadata.sorted_tables) if "player_id" in table.c]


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
