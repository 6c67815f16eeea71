"""Tags as a researcher inspects them, each with its figures."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from earmark.server.store.conditions import TAG_IN_FORCE
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels, tag_figures

_FIGURES = tag_figures.c

FILTERS: dict[str, ColumnElement[bool]] = {
    "active": TAG_IN_FORCE,
    "merged": tags.c.merged_into.is_not(None),
    "blocked": tags.c.blocked,
}
ORDERS: dict[str, ColumnElement[Any]] = {
    "labelled": _FIGURES.labelled.desc().nulls_last(),
    "uses": _FIGURES.uses.desc().nulls_last(),
    "suggested": _FIGURES.suggested.desc().nulls_last(),
    "typing": _FIGURES.typing_alpha.desc().nulls_last(),
    "answers": _FIGURES.answer_alpha.desc().nulls_last(),
    "name": tags.c.name.asc(),
}


def page(connection: Connection, number: int, search: str, show: str, order: str) -> Page:
    query = _with_figures().where(FILTERS[show], tags.c.name.icontains(search, autoescape=True))
    return page_of(connection, query.order_by(ORDERS[order], _FIGURES.uses.desc().nulls_last(), tags.c.id), number)


def commonest(connection: Connection, most: int, search: str = "") -> list[Row[Any]]:
    query = _with_figures().where(FILTERS["active"], tags.c.name.icontains(search, autoescape=True))
    return list(connection.execute(query.order_by(ORDERS["labelled"], ORDERS["uses"], tags.c.id).limit(most)))


def find(connection: Connection, tag: int) -> Row[Any] | None:
    return connection.execute(_with_figures().where(tags.c.id == tag)).first()


def by_id(connection: Connection, ids: list[int]) -> dict[int, Row[Any]]:
    return {row.id: row for row in connection.execute(_with_figures().where(tags.c.id.in_(ids)))}


def still_proposed(
    connection: Connection, merges: Sequence[tuple[int, int, str]]
) -> list[tuple[Row[Any], Row[Any], str]]:
    """Of these (tag, into, reason), the ones that no researcher has dealt with since."""
    rows = by_id(connection, [tag for merge in merges for tag in merge[:2]])
    live = {tag: row for tag, row in rows.items() if row.merged_into is None and not row.blocked}
    return [(live[a], live[b], why) for a, b, why in merges if a in live and b in live and not live[a].kept_apart]


def spellings(connection: Connection, tag: int) -> list[Row[Any]]:
    """The tags that are merged into this one."""
    return list(connection.execute(select(tags).where(tags.c.merged_into == tag).order_by(tags.c.name)))


def label_counts(connection: Connection, tag: int) -> dict[str, int]:
    query = select(labels.c.label, func.count()).where(labels.c.tag_id == tag).group_by(labels.c.label)
    return {row[0]: row[1] for row in connection.execute(query)}


def label_page(connection: Connection, number: int, tag: int, label: str) -> Page:
    query = (
        select(labels, clips.c.name, clips.c.artist, clips.c.title, clips.c.ready)
        .join(clips)
        .where(labels.c.tag_id == tag, labels.c.label == label)
        .order_by(labels.c.clip_id)
    )
    return page_of(connection, query, number, count_all=False)


def _with_figures() -> Select[Any]:
    target = tags.alias()
    return (
        select(tags, tag_figures, target.c.name.label("target"))
        .outerjoin(tag_figures, _FIGURES.tag_id == tags.c.id)
        .outerjoin(target, target.c.id == tags.c.merged_into)
    )
