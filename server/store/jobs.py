"""The job queue's rows. A job that is `running` but whose lock is free lost its worker, and is taken up again."""

import json
import time
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, select

from earmark.server.store.schema.operation import jobs

UNFINISHED = ("postponed", "waiting", "running")


class Job(NamedTuple):
    id: int
    kind: str
    arguments: dict[str, Any]
    state: str
    created_at: float
    ended_at: float | None
    attempts: int
    done: int
    total: int
    result: Any
    error: str


def enqueue(connection: Connection, kind: str, *, delay: float = 0, **arguments: Any) -> int:
    """A job with a delay is `postponed` for that many seconds, and holds up no other."""
    state = "postponed" if delay else "waiting"
    values = {"kind": kind, "arguments": json.dumps(arguments), "state": state, "created_at": time.time() + delay}
    return int(connection.execute(jobs.insert().returning(jobs.c.id), values).scalar_one())


def find(connection: Connection, job: int) -> Job | None:
    return next(iter(_fetch(connection, select(jobs).where(jobs.c.id == job))), None)


def recent(connection: Connection, most: int = 50, kind: str | None = None) -> list[Job]:
    query = select(jobs).where(jobs.c.kind == kind) if kind else select(jobs)
    return _fetch(connection, query.order_by(jobs.c.id.desc()).limit(most))


def unfinished(connection: Connection, kinds: Collection[str]) -> list[Job]:
    """Those that are due."""
    due = (jobs.c.state != "postponed") | (jobs.c.created_at <= time.time())
    query = select(jobs).where(jobs.c.state.in_(UNFINISHED), due, jobs.c.kind.in_(kinds))
    return _fetch(connection, query.order_by(jobs.c.id))


def begin(connection: Connection, job: int) -> bool:
    """False if another worker finished it meanwhile."""
    change = jobs.update().where(jobs.c.id == job, jobs.c.state.in_(UNFINISHED))
    return connection.execute(change.values(state="running", attempts=jobs.c.attempts + 1)).rowcount == 1


def note_progress(connection: Connection, job: int, done: int, total: int) -> None:
    connection.execute(jobs.update().where(jobs.c.id == job).values(done=done, total=total))


def finish(connection: Connection, job: int, *, result: Any = None, error: str = "") -> None:
    outcome = {"state": "failed" if error else "done", "result": json.dumps(result), "error": error}
    connection.execute(jobs.update().where(jobs.c.id == job).values(ended_at=time.time(), **outcome))


def forget_older(connection: Connection, kind: str, job: int) -> None:
    """A standing job runs again and again; only its newest outcome is of interest."""
    connection.execute(jobs.delete().where(jobs.c.kind == kind, jobs.c.id < job))


def _fetch(connection: Connection, query: Select[Any]) -> list[Job]:
    return [
        Job(**{**row, "arguments": json.loads(row["arguments"]), "result": json.loads(row["result"] or "null")})
        for row in connection.execute(query).mappings()
    ]
