"""Play as it happens. Every query here reads a bounded number of rows, so a dashboard may poll them."""

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.people import players
from earmark.server.store.schema.play import games, playback_failures, seats

RECENT_GAMES = 200
RECENT_FAILURES = 200
NAMES_SHOWN = 24

_SEATED = seats.c.left_at.is_(None)


class Activity(NamedTuple):
    playing: int
    names: list[Row[Any]]  # id and name of some of them
    waits: list[float]  # in the recent games, ascending
    partings: Counter[str]  # how the seats of the recent games ended
    failures: int  # of playback, since the first of the recent games
    failing_clips: list[Row[Any]]  # id, name, title, failures and people, among the recent failures

    def wait(self, quantile: float) -> float | None:
        return self.waits[min(int(quantile * len(self.waits)), len(self.waits) - 1)] if self.waits else None


def count_playing(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_SEATED)) or 0


def now(connection: Connection) -> Activity:
    playing = count_playing(connection)
    names = select(players.c.id, players.c.name).join(seats).where(_SEATED).order_by(seats.c.player_id)
    recent = select(games.c.id, games.c.started_at).order_by(games.c.started_at.desc()).limit(RECENT_GAMES).subquery()
    taken = connection.execute(
        select(seats.c.waited, seats.c.parting, recent.c.started_at).join(recent, recent.c.id == seats.c.game_id)
    ).all()
    last = select(playback_failures).order_by(playback_failures.c.id.desc()).limit(RECENT_FAILURES).subquery()
    lately = last.c.at >= min((row.started_at for row in taken), default=0)
    people = func.count(last.c.player_id.distinct()).label("people")
    failing = (
        select(clips.c.id, clips.c.name, clips.c.title, func.count().label("failures"), people)
        .join(last, last.c.clip_id == clips.c.id)
        .where(lately, ~clips.c.retired)
        .group_by(clips.c.id)
        .order_by(people.desc(), clips.c.id)
    )
    return Activity(
        playing,
        list(connection.execute(names.limit(NAMES_SHOWN))),
        sorted(row.waited for row in taken),
        Counter(row.parting for row in taken if row.parting),
        connection.scalar(select(func.count()).select_from(last).where(lately)) or 0,
        list(connection.execute(failing.limit(3))),
    )
