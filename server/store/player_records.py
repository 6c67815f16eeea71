"""Players as a researcher inspects them, each with their figures. No password hash or Prolific id leaves here."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, select

from earmark.server.store.conditions import TAG_AFTER_MERGES
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import player_figures
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence

_FIGURES = player_figures.c

FILTERS: dict[str, ColumnElement[bool]] = {
    "active": ~players.c.withdrawn & ~players.c.excluded,
    "excluded": ~players.c.withdrawn & players.c.excluded,
    "withdrawn": players.c.withdrawn,
}
ORDERS: dict[str, ColumnElement[Any]] = {
    "words": _FIGURES.words.desc().nulls_last(),
    "minutes": _FIGURES.seconds.desc().nulls_last(),
    "precision": _FIGURES.precision.asc().nulls_last(),
    "accuracy": _FIGURES.accuracy.asc().nulls_last(),
    # The added answers keep one unlucky miss from topping the list.
    "checks": ((_FIGURES.correct + 4.0) / (_FIGURES.checked + 5)).asc().nulls_last(),
    "newest": players.c.id.desc(),
}


def page(connection: Connection, number: int, search: str, show: str, order: str) -> Page:
    matches = (players.c.name + "\n" + players.c.pseudonym).icontains(search, autoescape=True)
    return page_of(
        connection, _with_figures().where(FILTERS[show], matches).order_by(ORDERS[order], players.c.id), number
    )


def find(connection: Connection, player: int) -> Row[Any] | None:
    return connection.execute(_with_figures().where(players.c.id == player, ~players.c.withdrawn)).first()


def evidence_page(connection: Connection, number: int, player: int) -> Page:
    shown_under = TAG_AFTER_MERGES.label("label_tag")
    query = (
        select(evidence, shown_under, tags.c.name.label("tag"), clips.c.name, clips.c.title, clips.c.artist)
        .select_from(evidence.join(tags).join(clips))
        .where(evidence.c.player_id == player)
        .order_by(evidence.c.id.desc())
    )
    return page_of(connection, query, number)


def _with_figures() -> Select[Any]:
    shown = ("id", "name", "pseudonym", "role", "created_at", "points", "consent", "excluded", "withdrawn")
    return select(*(players.c[name] for name in shown), player_figures).outerjoin(
        player_figures, _FIGURES.player_id == players.c.id
    )
