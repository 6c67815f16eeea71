"""Counters that tell other processes what has changed. Bump one in the transaction that makes the change.

| Name | Bumped when |
|---|---|
| `evidence` | evidence or listens are added |
| `collection` | clips or features are added or changed, or a clip becomes ready or is retired |
| `vocabulary` | a tag is added, merged, renamed, blocked or given a category |
| `moderation` | old evidence counts differently: a merge, a block, an exclusion or a withdrawal |
| `settings` | a setting changes |
| `labels`, `model` | learning stores new labels, or a new model and its suggestions |
"""

from collections import Counter

from sqlalchemy import Connection, select

from earmark.server.store.bulk import upsert
from earmark.server.store.schema.operation import revisions


def bump(connection: Connection, *names: str) -> None:
    for name in sorted(names):  # one order for all, or two PostgreSQL transactions could deadlock
        insert = upsert(connection, revisions).values(name=name, number=1)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["name"], set_={"number": revisions.c.number + 1})
        )


def current(connection: Connection) -> Counter[str]:
    return Counter({row.name: row.number for row in connection.execute(select(revisions))})
