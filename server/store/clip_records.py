"""Clips as a researcher inspects them: the list, each clip's labels, and the evidence behind a label.

Labels lag a merge or a block by a few seconds, so the queries leave out the tags that are no longer in force.
"""

from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, or_, select

from earmark.server.store.conditions import CLIP_LABELLED, LISTEN_DESCRIBING, TAG_IN_FORCE
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence, listens

FILTERS: dict[str, ColumnElement[bool]] = {
    "active": ~clips.c.retired,
    "labelled": ~clips.c.retired & CLIP_LABELLED,
    "unlabelled": ~clips.c.retired & ~CLIP_LABELLED,
    "silent": ~clips.c.retired & ~clips.c.ready,
    "retired": clips.c.retired,
}


class Sizes(NamedTuple):
    """Retired clips are not counted."""

    clips: int
    playable: int
    preparing: int  # they have audio, which the worker has yet to cut


def page(connection: Connection, number: int, search: str, show: str) -> Page:
    query = select(clips).where(FILTERS[show]).order_by(clips.c.id)
    if search:
        query = query.where(_mentioning(search, on_sqlite=connection.dialect.name == "sqlite"))
    return page_of(connection, query, number, count_all=False)


def sizes(connection: Connection) -> Sizes:
    found = connection.execute(
        select(
            func.count(),
            func.count().filter(clips.c.ready),
            func.count().filter(~clips.c.ready, clips.c.track_id.is_not(None)),
        ).where(~clips.c.retired)
    ).one()
    return Sizes(*found)


def find(connection: Connection, clip: int) -> Row[Any] | None:
    return connection.execute(select(clips).where(clips.c.id == clip)).first()


def tags_of(connection: Connection, ids: list[int]) -> dict[int, list[Row[Any]]]:
    """Each clip's yes labels, surest first."""
    query = (
        select(labels.c.clip_id, tags.c.id, tags.c.name)
        .join(tags)
        .where(labels.c.clip_id.in_(ids), labels.c.label == "yes", TAG_IN_FORCE)
        .order_by(labels.c.confidence.desc(), tags.c.name)
    )
    found: dict[int, list[Any]] = defaultdict(list)
    for row in connection.execute(query):
        found[row.clip_id].append(row)
    return found


def labels_of(connection: Connection, clip: int) -> list[Row[Any]]:
    query = select(labels, tags.c.name).join(tags).where(labels.c.clip_id == clip, TAG_IN_FORCE)
    return list(connection.execute(query.order_by(labels.c.confidence.desc(), tags.c.name)))


def suggestions_of(connection: Connection, clip: int) -> list[Row[Any]]:
    query = select(suggestions, tags.c.name).join(tags).where(suggestions.c.clip_id == clip, TAG_IN_FORCE)
    return list(connection.execute(query.order_by(suggestions.c.probability.desc(), tags.c.name)))


def describers(connection: Connection, clip: int) -> int:
    """How many people heard the clip in a round where they could type any tag."""
    people = select(func.count(listens.c.player_id.distinct())).join(players, players.c.id == listens.c.player_id)
    return connection.scalar(people.where(listens.c.clip_id == clip, LISTEN_DESCRIBING, ~players.c.excluded)) or 0


def evidence_page(connection: Connection, number: int, clip: int, tag: int) -> Page:
    """All that was said about a tag on a clip, under any spelling that is merged into it."""
    query = (
        select(evidence, tags.c.name.label("tag"), tags.c.blocked, players.c.name.label("person"), players.c.excluded)
        .join(tags)
        .outerjoin(players, players.c.id == evidence.c.player_id)
        .where(evidence.c.clip_id == clip, or_(tags.c.id == tag, tags.c.merged_into == tag))
        .order_by(evidence.c.id)
    )
    return page_of(connection, query, number)


def _mentioning(search: str, *, on_sqlite: bool) -> ColumnElement[bool]:
    """SQLite's LIKE ignores case by itself. PostgreSQL must lower each text first, and is quicker with one a row."""
    described = (clips.c.name, clips.c.artist, clips.c.title, clips.c.album)
    if on_sqlite:
        return or_(*(column.contains(search, autoescape=True) for column in described))
    return func.concat_ws("\n", *described).icontains(search, autoescape=True)
