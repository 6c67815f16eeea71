"""The tables of labels and suggestions, brought up to date by writing only what differs, a little at a time."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ARRAY, Column, Connection, Integer, Table, bindparam, case, cast, func, select, tuple_

from earmark.engine.arrays import Indices
from earmark.engine.consensus.testimony import find
from earmark.server.store import revisions
from earmark.server.store.arrays import whole_numbers
from earmark.server.store.bulk import insert_many
from earmark.server.store.database import Database
from earmark.server.store.model import ORIGINS
from earmark.server.store.pacing import write_in_turns
from earmark.server.store.schema.derived import labels, runs, suggestions
from earmark.server.store.statements import SOURCES

SCALE = 10_000  # probabilities are kept to four decimals
_DRIFT = 50  # each new answer moves every probability a little; less than this is not written
_TAG_BITS = 31
VERDICTS = ("unsure", "yes", "no")  # by 0, 1 and -1
_SOURCE_NAMES = [
    "+".join(sorted(name for bit, name in enumerate(SOURCES) if bits >> bit & 1)) for bits in range(2 ** len(SOURCES))
]

_Change = Callable[[Connection, list[list[int]]], None]


class Rows(NamedTuple):
    """Ordered by clip and tag. `details` is (columns, rows): for labels the label, sources, yes and no; else origin."""

    clips: Indices
    tags: Indices
    probabilities: Indices
    details: Indices

    @property
    def keys(self) -> Indices:
        return self.clips << _TAG_BITS | self.tags


def scaled(probabilities: np.ndarray) -> Indices:
    return np.asarray(np.rint(probabilities * SCALE), dtype=np.intp)


def stored_labels(connection: Connection) -> Rows:
    label = case({"yes": 1, "no": -1}, value=labels.c.label, else_=0)
    names = set(connection.scalars(select(labels.c.source).distinct()))
    codes = {name: bits for bits, name in enumerate(_SOURCE_NAMES) if name in names or not bits}
    source = case(codes, value=labels.c.source, else_=0)
    return _stored(connection, labels, labels.c.confidence, label, source, labels.c.yes, labels.c.no)


def stored_suggestions(connection: Connection) -> Rows:
    origin = case({name: code for code, name in enumerate(ORIGINS)}, value=suggestions.c.origin, else_=0)
    return _stored(connection, suggestions, suggestions.c.probability, origin)


def update_labels(database: Database, stored: Rows, wanted: Rows) -> tuple[Rows, int]:
    """What the table holds afterwards, and the number of rows that changed. A settled pair's suggestion goes too."""

    def insert(connection: Connection, rows: list[list[int]]) -> None:
        columns = ("clip_id", "tag_id", "confidence", "label", "source", "yes", "no")
        values = [(c, t, p / SCALE, VERDICTS[label], _SOURCE_NAMES[s], y, n) for c, t, p, label, s, y, n, _ in rows]
        insert_many(connection, labels, columns, values)

    return _update(database, labels.c.confidence, stored, wanted, insert, revision="labels")


def update_suggestions(database: Database, stored: Rows, wanted: Rows) -> None:
    def insert(connection: Connection, rows: list[list[int]]) -> None:
        values = [(clip, tag, probability / SCALE, ORIGINS[origin]) for clip, tag, probability, origin, _ in rows]
        insert_many(connection, suggestions, ("clip_id", "tag_id", "probability", "origin"), values)

    _update(database, suggestions.c.probability, stored, wanted, insert)


def add_run(connection: Connection, **figures: Any) -> None:
    connection.execute(runs.insert().values(at=time.time(), **figures))


def _stored(connection: Connection, table: Table, probability: Any, *details: Any) -> Rows:
    whole = cast(probability * SCALE + 0.25, Integer)  # SQLite truncates and PostgreSQL rounds
    query = select(table.c.clip_id, table.c.tag_id, whole, *details).order_by(table.c.clip_id, table.c.tag_id)
    columns = whole_numbers(connection, query)
    return Rows(columns[0], columns[1], columns[2], columns[3:])


def _update(
    database: Database, probability: Column[float], stored: Rows, wanted: Rows, insert: _Change, revision: str = ""
) -> tuple[Rows, int]:
    gone, changed, drifted, held = _differences(stored, wanted)

    def rewrite(connection: Connection, rows: list[list[int]]) -> None:
        _delete(connection, probability.table, [row for row in rows if not row[-1]])
        insert(connection, rows)
        _drop_settled(connection, rows)  # for suggestions too: labels may have come while the model was training

    def in_turns(rows: Indices, change: _Change, weight: float) -> None:
        def turn(connection: Connection, part: list[list[int]]) -> None:
            change(connection, part)
            if revision:
                revisions.bump(connection, revision)

        write_in_turns(database, map(np.ndarray.tolist, rows), turn, weight=weight)

    in_turns(gone, lambda to, rows: _delete(to, probability.table, rows), weight=1)
    in_turns(changed, rewrite, weight=2)
    in_turns(drifted, lambda to, rows: _adjust(to, probability, rows), weight=0.4)
    return held, len(gone) + len(changed) + len(drifted)


def _differences(stored: Rows, wanted: Rows) -> tuple[Indices, Indices, Indices, Rows]:
    """The pairs to delete; the rows to write, each ending in 1 if it is new; the (clip, tag, probability) of those in
    which nothing else has changed; and all rows as they will then be."""
    places = find(stored.keys, wanted.keys)
    kept = np.flatnonzero(places >= 0)
    gone = np.ones(len(stored.clips), bool)
    gone[places[kept]] = False
    kept = kept[(stored.details[:, places[kept]] == wanted.details[:, kept]).all(axis=0)]
    changed = np.ones(len(places), bool)
    changed[kept] = False
    alike = np.abs(stored.probabilities[places[kept]] - wanted.probabilities[kept]) < _DRIFT
    probabilities = wanted.probabilities.copy()
    probabilities[kept[alike]] = stored.probabilities[places[kept[alike]]]
    columns: list[np.ndarray] = [*wanted, places < 0]
    rows = np.vstack([column[..., changed] for column in columns], dtype=np.intp).T
    drifted = np.column_stack([column[kept[~alike]] for column in columns[:3]])
    pairs = np.column_stack([stored.clips[gone], stored.tags[gone]])
    return pairs, rows, drifted, wanted._replace(probabilities=probabilities)


def _adjust(connection: Connection, probability: Column[float], rows: Sequence[Sequence[int]]) -> None:
    """In place, which leaves the indexes alone. Most of what a new answer changes is of this kind."""
    values = ",".join(f"({clip:d},{tag:d},{whole:d})" for clip, tag, whole in rows)
    connection.exec_driver_sql(
        f"UPDATE {probability.table.name} SET {probability.name} = fresh.column3 / {SCALE}.0 "
        f"FROM (VALUES {values}) AS fresh WHERE clip_id = fresh.column1 AND tag_id = fresh.column2"
    )


def _delete(connection: Connection, table: Table, rows: Sequence[Sequence[int]]) -> None:
    if rows and connection.dialect.name == "postgresql":  # which plans and answers each statement of many by itself
        pairs = select(*(func.unnest(cast([row[at] for row in rows], ARRAY(Integer))) for at in (0, 1)))
        connection.execute(table.delete().where(tuple_(table.c.clip_id, table.c.tag_id).in_(pairs)))
    elif rows:
        statement = table.delete().where(table.c.clip_id == bindparam("clip"), table.c.tag_id == bindparam("tag"))
        connection.execute(statement, [{"clip": row[0], "tag": row[1]} for row in rows])


def _drop_settled(connection: Connection, rows: list[list[int]]) -> None:
    same_pair = (labels.c.clip_id == suggestions.c.clip_id) & (labels.c.tag_id == suggestions.c.tag_id)
    touched = suggestions.c.clip_id.in_({row[0] for row in rows})
    label = select(labels.c.label).where(same_pair).scalar_subquery()  # for EXISTS, PostgreSQL reads every label
    connection.execute(suggestions.delete().where(touched, label != "unsure"))
