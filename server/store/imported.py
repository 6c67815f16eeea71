"""Evidence that came in a table: trusted labels, and the raw answers of a crowd."""

import time
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, func, select

from earmark.server.store import revisions
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence

TRUSTED = "imported"
VOTES = "votes"
CHOICE = "choice"

# clip, tag, player (None for a trusted label), answer, times
Word = tuple[int, int, int | None, int, int]


def earlier_words(connection: Connection, sources: Sequence[str]) -> Iterator[Word]:
    """Oldest first, so that the last word on a matter is the one that counts."""
    columns = (evidence.c.clip_id, evidence.c.tag_id, evidence.c.player_id, evidence.c.answer, evidence.c.times)
    query = select(*columns).where(evidence.c.source.in_(sources)).order_by(evidence.c.id)
    for part in connection.execute(query, execution_options={"yield_per": 10_000}).partitions():
        yield from map(tuple, part)  # type: ignore[arg-type]


def append(connection: Connection, words: Sequence[Word], source: str) -> None:
    constant = (source, time.time())
    columns = ("clip_id", "tag_id", "player_id", "answer", "times", "source", "at")
    insert_many(connection, evidence, columns, [word + constant for word in words])
    revisions.bump(connection, "evidence")


def voters(connection: Connection) -> dict[str, int]:
    """The imported players' row ids, by the name that their table gave."""
    query = select(players.c.name, players.c.id).where(players.c.role == "imported", ~players.c.withdrawn)
    return {name: player for name, player in connection.execute(query).all()}


def add_voters(connection: Connection, names: Sequence[str]) -> None:
    """Their pseudonyms are serial numbers, which say nothing of the names and are the same for the same tables."""
    known = connection.execute(select(func.count()).where(players.c.role == "imported")).scalar_one()
    now = time.time()
    rows = [(f"v{number:06d}", name, "imported", now) for number, name in enumerate(names, known + 1)]
    insert_many(connection, players, ("pseudonym", "name", "role", "created_at"), rows)
