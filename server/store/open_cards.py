"""The solo page's unanswered cards, one at most for each player. They stay here because they hold secrets."""

from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from earmark.game.deal import Deal
from earmark.server.store.bulk import upsert
from earmark.server.store.schema.play import open_cards


class OpenCard(NamedTuple):
    number: int
    dealt_at: float
    deal: Deal


def find(connection: Connection, player: int) -> OpenCard | None:
    columns = select(open_cards.c.number, open_cards.c.dealt_at, open_cards.c.deal)
    row = connection.execute(columns.where(open_cards.c.player_id == player)).first()
    return OpenCard(row.number, row.dealt_at, msgspec.json.decode(row.deal, type=Deal)) if row else None


def put(connection: Connection, player: int, card: OpenCard) -> None:
    values = card._asdict() | {"deal": msgspec.json.encode(card.deal).decode()}
    insert = upsert(connection, open_cards).values(player_id=player, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["player_id"], set_=values))


def close(connection: Connection, player: int, number: int) -> bool:
    """True for one caller only, even when two come at once."""
    return connection.execute(open_cards.delete().filter_by(player_id=player, number=number)).rowcount == 1
