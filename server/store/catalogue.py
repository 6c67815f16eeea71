"""What the catalogue reads: everything at once for its index, and a few clips at a time for a page."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, case, func, literal, select, union_all

from earmark.server.store import revisions
from earmark.server.store.bulk import batches
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.tags import Tag

# What is known of a tag on a clip.
LABELLED, UNSURE, DENIED, SUGGESTED = range(4)


class Clip(NamedTuple):
    id: int
    name: str
    artist: str
    album: str
    title: str
    licence: str
    start: float | None
    seconds: float | None
    ready: bool


class Label(NamedTuple):
    label: str
    confidence: float
    yes: int
    no: int


_CLIPS = select(*clips.c[Clip._fields]).where(~clips.c.retired)
_BY_ID = _CLIPS.where(clips.c.id.in_(bindparam("ids", expanding=True)))
_BY_NAME = _CLIPS.where(clips.c.name == bindparam("name"))
_LABELS = select(*labels.c["clip_id", "tag_id"], *labels.c[Label._fields]).where(
    labels.c.clip_id.in_(bindparam("ids", expanding=True))
)
_TAGS = select(*tags.c[Tag._fields]).where(tags.c.id.in_(bindparam("ids", expanding=True)))


def clips_by_id(connection: Connection, ids: Collection[int]) -> dict[int, Clip]:
    """Retired clips are left out, here and everywhere in this module."""
    return {row.id: Clip(*row) for batch in batches(ids) for row in connection.execute(_BY_ID, {"ids": batch})}


def clip_named(connection: Connection, name: str) -> Clip | None:
    row = None if "\0" in name else connection.execute(_BY_NAME, {"name": name}).first()
    return Clip(*row) if row else None


def labels_on(connection: Connection, ids: Collection[int]) -> dict[tuple[int, int], Label]:
    return {(row[0], row[1]): Label(*row[2:]) for row in connection.execute(_LABELS, {"ids": list(ids)})}


def tags_by_id(connection: Connection, ids: Collection[int]) -> dict[int, Tag]:
    return {row.id: Tag(*row) for batch in batches(ids) for row in connection.execute(_TAGS, {"ids": batch})}


def categorise(connection: Connection, tag: str, category: str, *, imported_too: bool) -> None:
    """Give a tag its first category."""
    first = tags.update().where(tags.c.name == tag, tags.c.category.is_(None)).values(category=category)
    if connection.execute(first if imported_too else first.where(~tags.c.imported)).rowcount:
        revisions.bump(connection, "vocabulary")


def all_names(connection: Connection) -> Sequence[Row[Any]]:
    """(id, artist, title, album, track id, ready) of each clip, by id."""
    columns = (*clips.c["id", "artist", "title", "album"], func.coalesce(clips.c.track_id, -clips.c.id), clips.c.ready)
    return connection.execute(select(*columns).where(~clips.c.retired).order_by(clips.c.id)).all()


def all_pairs(connection: Connection) -> Iterator[Sequence[Row[Any]]]:
    """Batches of (tag id, clip id, what is known, probability), for every label and suggestion."""
    kind = case({"yes": LABELLED, "no": DENIED}, value=labels.c.label, else_=UNSURE)
    said = select(labels.c.tag_id, labels.c.clip_id, kind, labels.c.confidence)
    guessed = select(suggestions.c.tag_id, suggestions.c.clip_id, literal(SUGGESTED), suggestions.c.probability)
    return connection.execute(union_all(said, guessed)).partitions(100_000)


def retired(connection: Connection) -> list[int]:
    return list(connection.scalars(select(clips.c.id).where(clips.c.retired)))
