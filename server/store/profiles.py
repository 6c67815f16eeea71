"""What one person has said about the music. A game that is still running is left out: its clips are its secret."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, func, select

from earmark.game.evidence import UNSURE, YES
from earmark.server.store.conditions import TAG_AFTER_MERGES, no_longer_secret
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.testimony import evidence

_TARGET = tags.alias("target")
_MERGED = evidence.join(tags).join(_TARGET, _TARGET.c.id == TAG_AFTER_MERGES)


def history(connection: Connection, player: int, number: int) -> Page:
    """What still stands of their words, newest first."""
    query = (
        select(*evidence.c["at", "source", "answer", "chosen"], _TARGET.c.name.label("tag"))
        .add_columns(*clips.c["name", "title", "artist"])
        .select_from(_MERGED.join(clips))
        .where(_standing(player), ~clips.c.retired)
        .order_by(evidence.c.id.desc())
    )
    return page_of(connection, query, number)


def favourite_tags(connection: Connection, player: int, most: int) -> list[Row[Any]]:
    """(id, name, clips) of the tags that they gave or confirmed on the most clips."""
    uses = func.count(evidence.c.clip_id.distinct()).label("clips")
    query = select(_TARGET.c.id, _TARGET.c.name, uses).select_from(_MERGED)
    query = query.where(_standing(player), evidence.c.answer == YES).group_by(_TARGET.c.id, _TARGET.c.name)
    return list(connection.execute(query.order_by(uses.desc(), _TARGET.c.id).limit(most)))


def clips_known(connection: Connection, player: int) -> list[int]:
    return list(connection.scalars(select(evidence.c.clip_id).where(_theirs(player)).distinct()))


def _theirs(player: int) -> ColumnElement[bool]:
    return and_(evidence.c.player_id == player, no_longer_secret(evidence, player))


def _standing(player: int) -> ColumnElement[bool]:
    said, word = evidence.alias(), tags.alias()
    last = select(func.max(said.c.id)).join(word, word.c.id == said.c.tag_id).where(said.c.player_id == player)
    last = last.group_by(said.c.clip_id, func.coalesce(word.c.merged_into, word.c.id), said.c.source)
    visible = and_(evidence.c.answer != UNSURE, ~tags.c.blocked, ~_TARGET.c.blocked)
    return and_(_theirs(player), evidence.c.id.in_(last), visible)
