"""The history of moderation. Each step records the cells that it changed, so that it can be undone exactly.

A step is undone only while those cells still hold what it wrote; otherwise a later step must be undone first.
"""

import time
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, select

from earmark.server.errors import InputError
from earmark.server.store import revisions
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema import metadata
from earmark.server.store.schema.people import players, steps

# What must be reloaded or rebuilt after each action, and after undoing it.
REVISIONS = {
    "merge": ("vocabulary", "moderation"),
    "rename": ("vocabulary", "moderation"),  # a model knows its tags by name
    "block": ("vocabulary", "moderation"),
    "category": ("vocabulary",),
    "known": ("moderation",),
    "exclude": ("moderation",),
    "retire": ("collection", "retirements"),
    "report": (),
    "keep": (),
}

CHANGED_SINCE = "A later step changed the same thing. Undo that one first."


class Cell(msgspec.Struct, frozen=True, array_like=True):
    table: str
    row: int
    column: str
    before: Any
    after: Any


class Changes(msgspec.Struct, frozen=True, omit_defaults=True):
    cells: Sequence[Cell] = ()
    tags: Sequence[int] = ()  # those that the summary names
    known: tuple[int, int, int, int] | None = None  # clip, tag, and the known answer before and after


def record(connection: Connection, researcher: int, action: str, summary: str, changes: Changes) -> int:
    values = {"at": time.time(), "researcher_id": researcher, "action": action, "summary": summary}
    values["changes"] = msgspec.json.encode(changes).decode()
    revisions.bump(connection, *REVISIONS[action])
    return int(connection.execute(steps.insert().returning(steps.c.id), values).scalar_one())


def write(connection: Connection, cells: Sequence[Cell]) -> None:
    """Change each cell from `before` to `after`, or refuse."""
    for cell in cells:
        table = metadata.tables[cell.table]
        unchanged = table.c[cell.column].is_not_distinct_from(cell.before)
        change = table.update().where(table.c.id == cell.row, unchanged).values({cell.column: cell.after})
        if connection.execute(change).rowcount != 1:
            raise InputError(CHANGED_SINCE)


def reverse(cells: Sequence[Cell]) -> list[Cell]:
    return [Cell(cell.table, cell.row, cell.column, cell.after, cell.before) for cell in reversed(cells)]


def mark_undone(connection: Connection, step: int) -> tuple[Row[Any], Changes]:
    change = steps.update().where(steps.c.id == step, ~steps.c.undone).values(undone=True)
    row = connection.execute(change.returning(steps)).first()
    if row is None:
        raise InputError("This step is already undone.")
    revisions.bump(connection, *REVISIONS[row.action])
    return row, msgspec.json.decode(row.changes, type=Changes)


def find(connection: Connection, step: int) -> Row[Any] | None:
    return connection.execute(select(steps).where(steps.c.id == step)).first()


def page(connection: Connection, number: int) -> Page:
    query = select(steps, players.c.name.label("researcher")).join(players).order_by(steps.c.id.desc())
    return page_of(connection, query, number)


def forget_about(connection: Connection, tags: Collection[int], rows: Collection[tuple[str, int]]) -> None:
    """For a withdrawal: drop the steps that name these tags or changed these (table, id) rows."""

    def concerns(changes: Changes) -> bool:
        return any(tag in tags for tag in changes.tags) or any((c.table, c.row) in rows for c in changes.cells)

    history = connection.execute(select(steps.c.id, steps.c.changes))
    gone = [step for step, changes in history if concerns(msgspec.json.decode(changes, type=Changes))]
    connection.execute(steps.delete().where(steps.c.id.in_(gone)))
