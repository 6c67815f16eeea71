"""The deck that the worker last prepared, and what dealing needs to know about a player."""

import sys
import time
import zlib
from collections import defaultdict
from itertools import groupby

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Text, bindparam, cast, func, select

from earmark.game.deal import Clip
from earmark.game.deck import Card, Cue, Deck, Listener, Recording
from earmark.server.store.bulk import batches
from earmark.server.store.conditions import LISTEN_DESCRIBING
from earmark.server.store.players import Player
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import decks
from earmark.server.store.schema.testimony import evidence, listens

RECENT = 80  # more than a game's worth; the deck knows the rest
RECORDINGS = 3  # on one card
CARDS_A_PART = 200

_HEARD = (
    select(listens.c.clip_id)
    .where(listens.c.player_id == bindparam("player"))
    .order_by(listens.c.id.desc())
    .limit(RECENT)
    .subquery()
)
_SPOKEN = (
    select(evidence.c.clip_id, tags.c.name)
    .join(tags)
    .where(evidence.c.player_id == bindparam("player"))
    .order_by(evidence.c.id.desc())
    .limit(RECENT)
    .subquery()
)
# In few rows: SQLite hands the interpreter to the games for each, and a rush of arrivals would wait for it each time.
_HEARD_IN_A_ROW = select(func.aggregate_strings(cast(_HEARD.c.clip_id, Text), " "))
_SPOKEN_BY_CLIP = select(_SPOKEN.c.clip_id, func.aggregate_strings(_SPOKEN.c.name, "\n")).group_by(_SPOKEN.c.clip_id)


_decode_cards = msgspec.msgpack.Decoder(dict[int, Card]).decode


def pack(deck: Deck) -> bytes:
    """Apart from `save`, and small, because games wait for that transaction."""
    parts = [dict(part) for part in batches(deck.cards.items(), CARDS_A_PART)]
    return zlib.compress(msgspec.msgpack.encode((replace(deck, cards={}), parts)), level=1)


def save(connection: Connection, packed: bytes) -> None:
    number = connection.scalar(decks.insert().values(deck=packed).returning(decks.c.id))
    connection.execute(decks.delete().where(decks.c.id < number))


def number(connection: Connection) -> int:
    """Rises with each new deck; 0 before the first."""
    return connection.scalar(select(func.max(decks.c.id))) or 0


def load(connection: Connection, pause: float = 0) -> Deck:
    """Decoding holds the interpreter, and so every game. `pause` is the seconds that they get after each part."""
    packed = connection.scalar(select(decks.c.deck).order_by(decks.c.id.desc()).limit(1))
    if not packed:
        return Deck()
    rest, parts = msgspec.msgpack.decode(zlib.decompress(packed), type=tuple[Deck, list[msgspec.Raw]])
    for part in parts:
        time.sleep(pause)
        rest.cards.update(_decode_cards(part))
    return rest


def listener(connection: Connection, player: Player) -> Listener:
    who = {"player": player.id}
    heard = set(map(int, (connection.scalar(_HEARD_IN_A_ROW, who) or "").split()))
    spoken = {clip: tuple(map(sys.intern, said.split("\n"))) for clip, said in connection.execute(_SPOKEN_BY_CLIP, who)}
    return Listener(player.id, heard, spoken)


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
