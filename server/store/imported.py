"""Evidence that came in a table: trusted labels, and the raw answers of a crowd."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, case, func, select

from earmark.engine.arrays import Indices
from earmark.server.store import revisions
from earmark.server.store.arrays import whole_numbers
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence

TRUSTED = "imported"
VOTES = "votes"
CHOICE = "choice"

# clip, tag, player (None for a trusted label), answer, times
Word = tuple[int, int, int | None, int, int]


def earlier_words(connection: Connection, source: str) -> Indices:
    """(6, rows), oldest first: a `Word`, with player 0 for nobody, and whether it has this very source.

    Votes and choices come together, as a person's later one replaces the earlier of either kind.
    """
    column = evidence.c
    word = (column.clip_id, column.tag_id, func.coalesce(column.player_id, 0), column.answer, column.times)
    kin = [TRUSTED] if source == TRUSTED else [VOTES, CHOICE]
    query = select(*word, case((column.source == source, 1), else_=0)).where(column.source.in_(kin))
    return whole_numbers(connection, query.order_by(column.id))


def time_of_choice(connection: Connection, clip: int, tag: int, player: int) -> float | None:
    column = evidence.c
    matter = (column.clip_id == clip, column.tag_id == tag, column.player_id == player)
    at = connection.scalar(select(func.max(column.at)).where(*matter, column.source == CHOICE))
    return None if at is None else float(at)


def append(connection: Connection, words: Sequence[Word], source: str, at: float | None = None) -> None:
    """The choices of one file must share `at`: that is how the consensus knows the options of a question."""
    constant = (source, at or time.time())
    columns = ("clip_id", "tag_id", "player_id", "answer", "times", "source", "at")
    insert_many(connection, evidence, columns, [word + constant for word in words])
    revisions.bump(connection, "evidence")


def voters(connection: Connection) -> dict[str, int]:
    """The imported players' row ids, by the name that their table gave."""
    query = select(players.c.name, players.c.id).where(players.c.role == "imported", ~players.c.withdrawn)
    return dict(connection.execute(query).all())


def add_voters(connection: Connection, names: Sequence[str]) -> None:
    """Their pseudonyms are serial numbers, which say nothing of the names and are the same for the same tables."""
    known = connection.execute(select(func.count()).where(players.c.role == "imported")).scalar_one()
    now = time.time()
    rows = [(f"v{number:06d}", name, "imported", now) for number, name in enumerate(names, known + 1)]
    insert_many(connection, players, ("pseudonym", "name", "role", "created_at"), rows)
