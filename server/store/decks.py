"""The deck that the worker last prepared, and what dealing needs to know about a player."""

import sys
from collections import defaultdict
from itertools import groupby

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from earmark.game.deal import Clip
from earmark.game.deck import Card, Cue, Deck, Listener, Recording
from earmark.server.store.conditions import LISTEN_DESCRIBING
from earmark.server.store.players import Player
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import decks
from earmark.server.store.schema.testimony import evidence, listens

RECENT = 80  # more than a game's worth; the deck knows the rest
RECORDINGS = 3  # on one card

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
    if not packed:
        return Deck()
    # A card at a time: one call for the whole deck would hold the interpreter, and so every game, until it is done.
    parts = msgspec.msgpack.decode(packed, type=dict[str, msgspec.Raw])
    cards = msgspec.msgpack.decode(parts.pop("cards"), type=dict[int, msgspec.Raw])
    decode = msgspec.msgpack.Decoder(Card).decode
    rest = msgspec.msgpack.decode(msgspec.msgpack.encode(parts), type=Deck)
    return msgspec.structs.replace(rest, cards={clip: decode(card) for clip, card in cards.items()})


def listener(connection: Connection, player: Player) -> Listener:
    who = {"player": player.id}
    known = Listener(player.id, set(connection.scalars(_HEARD, who).all()))
    for clip, tag in connection.execute(_SPOKEN, who).all():
        known.note(clip, (sys.intern(tag),))
    return known


def plain_cards(connection: Connection, ids: list[int], names: dict[int, str], heeded: set[int]) -> dict[int, Card]:
    """Cards with their credits, listens and recordings. `names` has the tags to speak, `heeded` whom to replay."""
    counting = select(listens.c.clip_id, func.count()).where(listens.c.clip_id.in_(ids)).group_by(listens.c.clip_id)
    counts = dict(connection.execute(counting).all())
    recordings = _recordings(connection, ids, names, heeded)
    query = select(clips.c.id, clips.c.title, clips.c.artist, clips.c.licence, clips.c.track_id)
    return {
        clip: Card(Clip(clip, *credit), tuple(recordings[clip]), track=track, listens=counts.get(clip, 0))
        for clip, *credit, track in connection.execute(query.where(clips.c.id.in_(ids)))
    }


def _recordings(
    connection: Connection, ids: list[int], names: dict[int, str], heeded: set[int]
) -> dict[int, list[Recording]]:
    """Each clip's latest, one for a person. Echoes are left out: they were answers to another partner."""
    seat = ("clip_id", "player_id", "game_id", "round")
    numbered = func.row_number().over(partition_by=listens.c.clip_id, order_by=listens.c.id.desc()).label("age")
    described = listens.c.clip_id.in_(ids) & LISTEN_DESCRIBING
    latest = select(*(listens.c[name] for name in seat), listens.c.at, numbered).where(described).subquery()
    query = (
        select(latest.c.clip_id, latest.c.age, latest.c.player_id)
        .add_columns(evidence.c.at - latest.c.at, evidence.c.tag_id, evidence.c.answer)
        # The sums keep SQLite from the index by player, through which it would read all that each person ever said.
        .where(evidence.c.clip_id.in_(ids), *(evidence.c[name] + 0 == latest.c[name] for name in seat))
        .where(latest.c.age <= 3 * RECORDINGS, evidence.c.source == "typed", ~evidence.c.echo)
        .order_by(latest.c.clip_id, latest.c.age, evidence.c.id)
    )
    found: dict[int, list[Recording]] = defaultdict(list)
    for (clip, _, player), rows in groupby(connection.execute(query), lambda row: row[:3]):
        cues = {
            names[tag]: Cue(round(max(at, 0), 2), names[tag], said < 0) for *_, at, tag, said in rows if tag in names
        }
        others = found[clip]
        if cues and player in heeded and len(others) < RECORDINGS and all(r.player != player for r in others):
            others.append(Recording(player, tuple(cues.values())))
    return found
