"""The dashboard's figures. The worker computes them from all evidence; pages only read what it stored.

They name tags by id alone, so they hold nobody's words.
"""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, select

from earmark.server.store import jobs, revisions, settings
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.derived import player_figures, runs, tag_figures

RUNS_SHOWN = 60
LEAST_REST_SECONDS = 2
REST_FACTOR = 10  # times as long as the job took, so that a watched dashboard costs at most a tenth of a core


class Coverage(Struct, frozen=True):
    """How many clips had a label at each time, by the source of their first one."""

    times: list[float] = []
    sources: dict[str, list[int]] = {}
    clips: int = 0
    labelled: int = 0
    suggested_only: int = 0


class Harvest(Struct, frozen=True):
    """What listening has yielded: in all, and in stretches of equal listening time."""

    minutes: float = 0
    words: int = 0  # typed tags and answers
    labels: int = 0  # yes or no, settled with the help of play
    hours: list[float] = []  # listened by each stretch's end
    rates: list[float] = []  # words a minute


class Figures(Struct, frozen=True):
    at: float = 0
    seconds: float = 0  # that computing them took
    revisions: int = -1  # `revisions_now` when they were computed
    people: int = 0
    labels: int = 0  # yes
    coverage: Coverage = Coverage()
    harvest: Harvest = Harvest()
    rounds: dict[str, dict[str, int]] = {}  # describing rounds, by company and outcome
    categories: dict[str, tuple[int, int]] = {}  # labels and suggestions
    merges: list[tuple[int, int, str]] = []  # proposed: tag, into, reason
    audit: dict[str, dict[str, float]] = {}  # for "all" suggestions, and by origin
    outlook: dict[str, Any] | None = None


def load(connection: Connection) -> Figures:
    return msgspec.convert(settings.read_value(connection, "figures") or {}, Figures)


def revisions_now(connection: Connection) -> int:
    """Changes whenever anything does."""
    return revisions.current(connection).total()


def is_due(connection: Connection, figures: Figures) -> bool:
    """Whether someone who is looking at these figures should have them computed again."""
    if figures.revisions == revisions_now(connection):
        return False
    last = next(iter(jobs.recent(connection, 1, "figures")), None)
    rest = max(LEAST_REST_SECONDS, REST_FACTOR * figures.seconds)
    return last is None or (last.ended_at is not None and time.time() > last.ended_at + rest)


def save(
    connection: Connection, figures: Figures, tags: Iterable[Sequence[Any]], players: Iterable[Sequence[Any]]
) -> None:
    """`tags` and `players` are whole rows of their tables."""
    settings.write_value(connection, "figures", msgspec.to_builtins(figures))
    for table, rows in ((tag_figures, tags), (player_figures, players)):
        connection.execute(table.delete())
        insert_many(connection, table, table.c.keys(), rows)


def scored_runs(connection: Connection) -> list[Row[Any]]:
    """The last trainings that could be scored, oldest first."""
    query = select(runs).where(runs.c.roc_auc.is_not(None)).order_by(runs.c.id.desc()).limit(RUNS_SHOWN)
    return list(connection.execute(query))[::-1]
