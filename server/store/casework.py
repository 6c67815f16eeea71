"""Players' reports, as a researcher reads them: with what the reported partner typed in that game."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, Row, func, select

from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.people import players, reports
from earmark.server.store.schema.testimony import evidence


def open_count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(~reports.c.handled)) or 0


def page(connection: Connection, number: int, *, handled: bool) -> Page:
    partner = players.alias()
    query = (
        select(
            reports,
            players.c.name.label("reporter"),
            partner.c.name.label("partner"),
            partner.c.excluded,
            clips.c.name.label("clip"),
            clips.c.retired,
        )
        .join(players, players.c.id == reports.c.player_id)
        .outerjoin(partner, partner.c.id == reports.c.partner_id)
        .outerjoin(clips, clips.c.id == reports.c.clip_id)
        .where(reports.c.handled == handled)
        .order_by(reports.c.id.desc())
    )
    return page_of(connection, query, number)


def partners_words(connection: Connection, ids: list[int]) -> dict[int, list[Row[Any]]]:
    """For each report, the tags (id, name, blocked) that the partner typed in the game."""
    theirs = (evidence.c.player_id == reports.c.partner_id) & (evidence.c.game_id == reports.c.game_id)
    query = (
        select(reports.c.id.label("report"), tags.c.id, tags.c.name, tags.c.blocked)
        .select_from(reports.join(evidence, theirs).join(tags))
        .where(reports.c.id.in_(ids), evidence.c.source == "typed")
        .distinct()
        .order_by(tags.c.name)
    )
    words: dict[int, list[Any]] = defaultdict(list)
    for row in connection.execute(query):
        words[row.report].append(row)
    return words
