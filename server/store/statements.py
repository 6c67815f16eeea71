"""The evidence as the consensus takes it: columns of row ids, with merges, blocks and exclusions applied."""

from typing import Any

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Table, case, cast, func, select

from earmark.engine.arrays import Indices
from earmark.engine.consensus.testimony import NOBODY, Company, Listens, Source, Words
from earmark.server.store import revisions
from earmark.server.store.arrays import whole_numbers
from earmark.server.store.conditions import IGNORED_PLAYERS, LISTEN_DESCRIBING, TAG_AFTER_MERGES
from earmark.server.store.model import ORIGINS
from earmark.server.store.schema.collection import tags
from earmark.server.store.schema.testimony import evidence, listens

SOURCES = tuple(source.name.lower() for source in Source)
_ROUNDS = 4096  # more than a game has


def _coded(column: ColumnElement[str], codes: dict[str, int]) -> ColumnElement[int]:
    return case({name: int(code) for name, code in codes.items()}, value=column, else_=0)


def _game(table: Table) -> ColumnElement[int]:
    return func.coalesce(table.c.game_id, -1)


OUTCOMES = {"won": 1, "lost": -1}
GUESSES = {"same": 1, "different": -1}
_WORDS = select(
    evidence.c.id,
    evidence.c.clip_id,
    evidence.c.tag_id,
    func.coalesce(evidence.c.player_id, NOBODY),
    evidence.c.answer,
    _coded(evidence.c.source, {name: code for code, name in enumerate(SOURCES)}),
    # The rows of one file of choices share their time, as those of one round share their game.
    case((evidence.c.source == "choice", cast(evidence.c.at * 1e6, BigInteger)), else_=_game(evidence)),
    func.coalesce(evidence.c.round, 0),
    func.coalesce(evidence.c.partner_id, NOBODY),
    case(
        (evidence.c.company == "", int(Company.NONE)),
        (evidence.c.company.in_(("replay", "machine")), int(Company.STAND_IN)),
        ((evidence.c.company == "friend") | evidence.c.same_address, int(Company.ACQUAINTANCE)),
        else_=int(Company.STRANGER),
    ),
    _coded(evidence.c.outcome, OUTCOMES),
    case((evidence.c.echo, 1), else_=0),
    case((evidence.c.chosen == "audit", _coded(evidence.c.origin, {n: c for c, n in enumerate(ORIGINS)})), else_=0),
)
_LISTENS = select(
    listens.c.id,
    listens.c.clip_id,
    listens.c.player_id,
    _game(listens),
    func.coalesce(listens.c.round, 0),
    _coded(listens.c.guess, GUESSES),
    _coded(listens.c.outcome, OUTCOMES),
    # Silence means nothing in a round that was passed or cut short.
    case((LISTEN_DESCRIBING & listens.c.outcome.in_(("won", "lost", "done")), 1), else_=0),
)


class _Copy:
    """An append-only table in memory. Each refresh reads the new rows only."""

    def __init__(self, table: Table, query: Select[*tuple[Any, ...]]) -> None:
        self._table, self._query = table, query
        self._columns: Indices = np.empty((len(query.selected_columns), 0), np.intp)

    def refresh(self, connection: Connection) -> Indices:
        serial = self._table.c.id
        last = int(self._columns[0, -1]) if self._columns.size else 0
        # On PostgreSQL a row with a lower id may be committed later.
        if last and connection.scalar(select(func.count()).where(serial <= last)) != self._columns.shape[1]:
            self._columns, last = self._columns[:, :0], 0
        if (new := whole_numbers(connection, self._query.where(serial > last).order_by(serial))).size:
            self._columns = np.hstack([self._columns, new]) if last else new
        return self._columns[1:]


class Statements:
    """Keep one to read the same campaign again and again."""

    def __init__(self) -> None:
        self._moderation = -1

    def load(self, connection: Connection) -> tuple[Words, Listens]:
        if (moderation := revisions.current(connection)["moderation"]) != self._moderation:
            self._words, self._listens = _Copy(evidence, _WORDS), _Copy(listens, _LISTENS)
            self._moderation = moderation
        clip, tag, player, answer, source, game, round, *rest = self._words.refresh(connection)
        heard, hearer, hearing_game, hearing_round, guess, outcome, attentive = self._listens.refresh(connection)
        games = np.concatenate([game, hearing_game])
        rounds = np.unique(games, return_inverse=True)[1] * _ROUNDS + np.concatenate([round, hearing_round])
        rounds[games < 0] = -1
        tag = tags_in_force(connection)[tag]
        ignored = list(connection.scalars(IGNORED_PLAYERS))
        words = Words(clip, tag, player, answer, source, rounds[: len(game)], *rest)
        if not (heeded := (tag >= 0) & ~np.isin(player, ignored)).all():
            words = words.take(heeded)
        hearings = Listens(heard, hearer, rounds[len(game) :], guess, outcome)
        return words, hearings.take((attentive > 0) & ~np.isin(hearer, ignored))


def tags_in_force(connection: Connection) -> Indices:
    """By tag id: the tag that it counts as, or -1 if it is blocked or gone."""
    query = select(tags.c.id, TAG_AFTER_MERGES, case((tags.c.blocked, 1), else_=0))
    ids, targets, blocked = whole_numbers(connection, query)
    in_force = np.full(ids.max(initial=0) + 1, -1)
    in_force[ids] = np.where(blocked, -1, targets)
    in_force[ids] = np.where(blocked, -1, in_force[targets])
    return in_force
