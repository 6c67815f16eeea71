"""The clips' rows, as imports read and write them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, or_, select

from earmark.server.store import revisions
from earmark.server.store.bulk import batches, insert_many
from earmark.server.store.schema.collection import clips


class Description(NamedTuple):
    """What a table or a file's own tags can say about a clip. Empty means unknown."""

    name: str
    path: str = ""
    artist: str = ""
    album: str = ""
    title: str = ""
    licence: str = ""
    details: str = ""

    def over(self, older: "Description") -> "Description":
        """This description, with its gaps filled from an older one."""
        return Description(*(new or old for new, old in zip(self, older, strict=True)))


class Clip(NamedTuple):
    id: int
    track_id: int | None
    description: Description


def all_clips(connection: Connection) -> list[Clip]:
    query = select(clips.c.id, clips.c.track_id, *(clips.c[field] for field in Description._fields))
    return [Clip(row[0], row[1], Description._make(row[2:])) for row in connection.execute(query.order_by(clips.c.id))]


def ids_by_name(connection: Connection, names: Iterable[str] | None = None) -> dict[str, int]:
    query = select(clips.c.name, clips.c.id)
    queries = [query] if names is None else [query.where(clips.c.name.in_(batch)) for batch in batches(names)]
    return {name: clip for part in queries for name, clip in connection.execute(part).all()}


def add(connection: Connection, descriptions: Sequence[Description]) -> None:
    insert_many(connection, clips, Description._fields, descriptions)
    revisions.bump(connection, "collection")


def describe(connection: Connection, changes: Sequence[tuple[int, Description]]) -> None:
    """Replace the descriptions of clips, given by row id."""
    rows = [{"clip": clip, **description._asdict()} for clip, description in changes]
    connection.execute(clips.update().where(clips.c.id == bindparam("clip")), rows)
    revisions.bump(connection, "collection")


def any_described(connection: Connection) -> bool:
    """Whether any clip is more than a bare id."""
    described = or_(clips.c.path != "", clips.c.artist != "", clips.c.title != "")
    return connection.scalar(select(clips.c.id).where(described).limit(1)) is not None


def clip_room(connection: Connection) -> int:
    """One more than the highest row id: the length of an array that is indexed by it."""
    return (connection.scalar(select(func.max(clips.c.id))) or 0) + 1
