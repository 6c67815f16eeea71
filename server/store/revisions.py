"""Counters that tell other processes what has changed. Bump one in the transaction that makes the change.

| Name | Bumped when |
|---|---|
| `evidence` | evidence or listens are added |
| `collection` | clips or features are added or changed, or a clip becomes ready or is retired |
| `retirements`, `withdrawals` | a clip is retired or brought back; a person withdraws |
| `vocabulary` | a tag is added, merged, renamed, blocked or given a category |
| `moderation` | old evidence counts differently: a merge, a block, an exclusion or a withdrawal |
| `settings` | a setting changes |
| `labels`, `model` | learning stores new labels, or a new model and its suggestions |
"""

from collections import Counter

from sqlalchemy import Connection, select, text

from earmark.server.store.schema.operation import revisions

_BUMP = text("INSERT INTO revisions VALUES (:name, 1) ON CONFLICT (name) DO UPDATE SET number = revisions.number + 1")


def bump(connection: Connection, *names: str) -> None:
    for name in sorted(names):  # one order for all, or two PostgreSQL transactions could deadlock
        connection.execute(_BUMP, {"name": name})


def current(connection: Connection) -> Counter[str]:
    return Counter({row.name: row.number for row in connection.execute(select(revisions))})
