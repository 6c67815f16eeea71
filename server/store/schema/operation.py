"""Settings, change counters and the worker's jobs."""

from sqlalchemy import Column, Double, Table, Text

from earmark.server.store.schema.base import Long, count, metadata, serial, words

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),  # JSON
)

revisions = Table(
    "revisions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("number", Long, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    serial(),
    Column("kind", Text, nullable=False),
    Column("arguments", Text, nullable=False),  # JSON
    Column("state", Text, nullable=False, index=True),  # postponed, waiting, running, done or failed
    Column("created_at", Double, nullable=False),  # of a postponed job: when it is due
    Column("ended_at", Double),
    count("attempts"),
    count("done"),
    count("total"),
    words("result"),  # JSON
    words("error"),
    sqlite_autoincrement=True,
)
