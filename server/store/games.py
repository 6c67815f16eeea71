"""The event log, and the rows that its events leave. One transaction stores the steps of many games."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, Text, bindparam, case, cast, func, select

from earmark.game.commands import Command, Say
from earmark.game.events import Event, GameEnded, Parted, PlaybackFailed, RoundEnded
from earmark.server.store import players, testimony
from earmark.server.store.bulk import batches, insert_many
from earmark.server.store.schema import people
from earmark.server.store.schema.play import REPLAYED, games, log, playback_failures, seats

_decode = msgspec.json.Decoder(Command).decode

_VACATE = seats.update().where(seats.c.game_id == bindparam("game"), seats.c.player_id == bindparam("player"))
_END = games.update().where(games.c.id == bindparam("game"))
_SEATED = select(seats.c.game_id).where(seats.c.player_id == bindparam("player"), seats.c.left_at.is_(None))
# The shared lock makes a withdrawal on PostgreSQL wait for this transaction, so that it deletes these rows too.
_STANDING = (
    select(people.players.c.id, people.players.c.withdrawn)
    .where(people.players.c.id.in_(bindparam("players", expanding=True)))
    .order_by(people.players.c.id)
    .with_for_update(read=True, key_share=True)
    .subquery()
)
# In one row: SQLite hands the interpreter to the games for each, and a commit would wait for it each time.
_WITHDRAWN = select(func.aggregate_strings(case((_STANDING.c.withdrawn, cast(_STANDING.c.id, Text))), " "))


class Step(NamedTuple):
    game: int
    seq: int
    at: float
    command: Command
    author: int | None = None  # whose words a `Say` holds
    typed: bool = False  # by the author at this table, not replayed
    events: Sequence[Event] = ()
    seated: Sequence[tuple[int, float]] = ()  # the players who sit down with this step, and how long each waited


def record(connection: Connection, node: int, steps: Sequence[Step]) -> None:
    """Raises `Conflict` if another node has written a game's next step, or a player already sits elsewhere."""
    ended = [event for step in steps for event in step.events if isinstance(event, RoundEnded)]
    speakers = {step.author for step in steps if step.author} | {player for round in ended for player in round.points}
    gone = _withdrawn(connection, speakers)
    rows = [(s.game, s.seq, s.at, s.author, s.typed, _encode(s.command, blank=s.author in gone)) for s in steps]
    insert_many(connection, log, ("game_id", "seq", "at", "author", "typed", "command"), rows)
    _record_seats(connection, node, steps)
    if ended:
        testimony.append(
            connection,
            [item for round in ended for item in round.evidence if item.player_id not in gone],
            [item for round in ended for item in round.listens if item.player_id not in gone],
            [item for round in ended for item in round.comparisons if item.player_id not in gone],
        )
        points: Counter[int] = Counter()
        for round in ended:
            points.update(round.points)
        players.award(connection, {who: more for who, more in points.items() if who not in gone}, steps[-1].at)


def is_seated(connection: Connection, player: int) -> bool:
    return connection.scalar(_SEATED, {"player": player}) is not None


def nodes(connection: Connection) -> list[int]:
    """The nodes that have games under way."""
    return list(connection.scalars(select(games.c.node).where(games.c.node.is_not(None)).distinct()))


def hand_over(connection: Connection, old_node: int, new_node: int) -> list[int]:
    return list(
        connection.scalars(games.update().where(games.c.node == old_node).values(node=new_node).returning(games.c.id))
    )


def histories(connection: Connection, node: int, wanted: Collection[int]) -> dict[int, list[tuple[float, Command]]]:
    """The whole log of each wanted game that this node runs."""
    query = select(log.c.game_id, log.c.at, log.c.command).join(games, games.c.id == log.c.game_id)
    found = defaultdict(list)
    for batch in batches(wanted):
        rows = connection.execute(query.where(games.c.node == node, games.c.id.in_(batch)).order_by(*log.primary_key))
        for game, at, command in rows:
            found[game].append((at, _decode(command)))
    return dict(found)


def abandon(connection: Connection, game: int, at: float) -> None:
    """End a game whose log these rules cannot replay, so that its players can play again. Its rows stay."""
    connection.execute(games.update().where(games.c.id == game).values(node=None, ended_at=at))
    still_seated = (seats.c.game_id == game, seats.c.left_at.is_(None))
    connection.execute(seats.update().where(*still_seated).values(left_at=at, parting="away"))


def unwelcome(connection: Connection) -> list[int]:
    """Players who are in a game although they are excluded or have withdrawn."""
    barred = people.players.c.excluded | people.players.c.withdrawn
    return list(
        connection.scalars(select(seats.c.player_id).join(people.players).where(seats.c.left_at.is_(None), barred))
    )


def blank_words(connection: Connection, player: int) -> None:
    """Remove a person's words from the log, also where they were replayed, and keep its sequence."""
    theirs = select(log.c.game_id, log.c.seq, log.c.command).where(log.c.author == player)
    played = select(seats.c.game_id).where(seats.c.player_id == player)
    rows = connection.execute(theirs.where(log.c.typed, log.c.game_id.in_(played)).union_all(theirs.where(REPLAYED)))
    changes = [{"game": game, "n": seq, "command": _encode(_decode(text), blank=True)} for game, seq, text in rows]
    if changes:
        connection.execute(log.update().where(log.c.game_id == bindparam("game"), log.c.seq == bindparam("n")), changes)


def _encode(command: Command, *, blank: bool) -> str:
    if blank and isinstance(command, Say):
        command = msgspec.structs.replace(command, tag="", negated=False)
    return msgspec.json.encode(command).decode()


def _withdrawn(connection: Connection, among: Collection[int]) -> set[int]:
    found = (connection.scalar(_WITHDRAWN, {"players": batch}) or "" for batch in batches(among))
    return set(map(int, " ".join(found).split()))


def _record_seats(connection: Connection, node: int, steps: Sequence[Step]) -> None:
    parted, finished, failures = [], [], []
    for step in steps:
        for event in step.events:
            match event:
                case Parted(player, _, parting, score):
                    parted.append(
                        {"game": step.game, "player": player, "left_at": step.at, "parting": parting, "score": score}
                    )
                case GameEnded():
                    finished.append({"game": step.game, "ended_at": step.at, "node": None})
                case PlaybackFailed(player, clip):
                    failures.append((step.at, player, clip))
    if started := [(step.game, step.at, node) for step in steps if step.seq == 0]:
        insert_many(connection, games, ("id", "started_at", "node"), started)
    if seated := [(step.game, player, waited) for step in steps for player, waited in step.seated]:
        insert_many(connection, seats, ("game_id", "player_id", "waited"), seated)
    if failures:
        insert_many(connection, playback_failures, ("at", "player_id", "clip_id"), failures)
    if parted:
        connection.execute(_VACATE, parted)
    if finished:
        connection.execute(_END, finished)
