"""Leaderboards, and one player's record.

Only guests and members in good standing are ranked. A researcher can look the answers up, and their name is a login.
"""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, func, select

from earmark.server.store.schema.people import players, scores
from earmark.server.store.schema.play import seats

_RANKED = players.c.role.in_(("guest", "member")) & ~players.c.excluded & ~players.c.withdrawn


class Entry(NamedTuple):
    place: int  # equal points share a place
    player: int
    name: str
    lifetime: int
    points: int


class Record(NamedTuple):
    days: dict[int, int]  # day: points, for each day of play
    games: int
    best: int


def leaders(connection: Connection, day: int | None, most: int) -> list[Entry]:
    """The top of one day's board, or of all time."""
    board, points = _board(day)
    entries: list[Entry] = []
    for place, row in enumerate(connection.execute(board.order_by(points.desc(), players.c.id).limit(most)), 1):
        tied = entries and entries[-1].points == row[-1]
        entries.append(Entry(entries[-1].place if tied else place, *row))
    return entries


def entry(connection: Connection, day: int | None, player: int) -> Entry | None:
    """A player's line, however far down; None if they are not on the board."""
    board, points = _board(day)
    row = connection.execute(board.where(players.c.id == player)).first()
    if row is None:
        return None
    ahead = connection.execute(select(func.count()).select_from(board.where(points > row[-1]).subquery())).scalar_one()
    return Entry(ahead + 1, *row)


def record(connection: Connection, player: int) -> Record:
    days = connection.execute(select(scores.c.day, scores.c.points).where(scores.c.player_id == player))
    played = select(func.count(), func.coalesce(func.max(seats.c.score), 0)).where(seats.c.player_id == player)
    return Record({row.day: row.points for row in days}, *connection.execute(played).one())


def _board(day: int | None) -> tuple[Select[int, str, int, int], ColumnElement[int]]:
    points = players.c.points if day is None else scores.c.points
    board = select(players.c.id, players.c.name, players.c.points.label("lifetime"), points.label("earned"))
    if day is not None:
        board = board.join_from(scores, players).where(scores.c.day == day)
    return board.where(_RANKED, points > 0), points
