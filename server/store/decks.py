"""The deck that the worker last prepared, and what dealing needs to know about a player."""

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from earmark.game.deck import Deck, Listener
from earmark.server.store.players import Player
from earmark.server.store.schema.collection import tags
from earmark.server.store.schema.derived import decks
from earmark.server.store.schema.testimony import evidence, listens

RECENT = 150  # a few games' worth; the deck knows the rest

_HEARD = (
    select(listens.c.clip_id)
    .where(listens.c.player_id == bindparam("player"))
    .order_by(listens.c.id.desc())
    .limit(RECENT)
)
_SPOKEN = (
    select(evidence.c.clip_id, tags.c.name)
    .join(tags)
    .where(evidence.c.player_id == bindparam("player"))
    .order_by(evidence.c.id.desc())
    .limit(RECENT)
)


def save(connection: Connection, deck: Deck) -> None:
    number = connection.scalar(decks.insert().values(deck=msgspec.msgpack.encode(deck)).returning(decks.c.id))
    connection.execute(decks.delete().where(decks.c.id < number))


def number(connection: Connection) -> int:
    """Rises with each new deck; 0 before the first."""
    return connection.scalar(select(func.max(decks.c.id))) or 0


def load(connection: Connection) -> Deck:
    packed = connection.scalar(select(decks.c.deck).order_by(decks.c.id.desc()).limit(1))
    return msgspec.msgpack.decode(packed, type=Deck) if packed else Deck()


def listener(connection: Connection, player: Player) -> Listener:
    who = {"player": player.id}
    spoken = {(clip, tag) for clip, tag in connection.execute(_SPOKEN, who)}
    return Listener(player.id, player.points, set(connection.scalars(_HEARD, who)), spoken)
