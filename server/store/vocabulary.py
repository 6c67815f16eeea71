"""The vocabulary that typed tags are cleaned against."""

from sqlalchemy import ColumnElement, Connection, FromClause, and_, exists, select

from earmark.game.evidence import UNSURE
from earmark.game.tags import Entry, Vocabulary
from earmark.server.store import settings
from earmark.server.store.schema.collection import tags
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import evidence
from earmark.server.store.tags import all_tags


def load(connection: Connection) -> Vocabulary:
    return Vocabulary(entries(connection), fixed=settings.load(connection).fixed_vocabulary)


def entries(connection: Connection) -> list[Entry]:
    """Every tag: the imported ones first, so that their spelling wins."""
    rows = all_tags(connection)
    names = {tag.id: tag.name for tag in rows}
    established = _shared(connection) | {tag.merged_into for tag in rows}
    return [
        Entry(
            tag.name,
            tag.imported or tag.id in established,
            names.get(tag.merged_into or 0),
            tag.blocked,
            tag.category,
        )
        for tag in sorted(rows, key=lambda tag: not tag.imported)
    ]


def _shared(connection: Connection) -> set[int]:
    """Tags that two people have used. Each search stops at its first hit, so the evidence's size hardly matters."""
    first, second = evidence.alias("one"), evidence.alias("other")
    someone = select(first.c.player_id).where(_own_word(first)).limit(1).correlate(tags).scalar_subquery()
    another = exists().where(_own_word(second), second.c.player_id != someone)
    return set(connection.scalars(select(tags.c.id).where(~tags.c.imported, another)))


def _own_word(rows: FromClause) -> ColumnElement[bool]:
    excluded = exists().where(players.c.id == rows.c.player_id, players.c.excluded)
    chosen_freely = rows.c.source.in_(("typed", "catalogue", "researcher"))
    return and_(rows.c.tag_id == tags.c.id, chosen_freely, rows.c.answer != UNSURE, ~rows.c.echo, ~excluded)
