"""Games: who sat where, and the event log that each game is a replay of."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text, text

from earmark.server.store.schema.base import Long, count, flag, metadata, refers, serial

games = Table(
    "games",
    metadata,
    Column("id", Long, primary_key=True, autoincrement=False),
    Column("started_at", Double, nullable=False, index=True),
    Column("ended_at", Double),
    Column("node", Long),  # the web process that runs it; NULL once it has ended
    Index(None, "node"),
)

_SEATED = text("left_at IS NULL")

seats = Table(
    "seats",
    metadata,
    Column("game_id", Long, primary_key=True),
    refers("player_id", "players", primary_key=True, index=True),
    Column("waited", Double, nullable=False),  # seconds in the lobby
    Column("left_at", Double),
    Column("parting", Text),  # finished, left, away, idle or silent (playback kept failing)
    count("score"),
    Index("one_game_at_a_time", "player_id", unique=True, sqlite_where=_SEATED, postgresql_where=_SEATED),
)

# Typed words are found through their author's seats. In the index, each would cost a commit one more page.
REPLAYED = text("author IS NOT NULL AND NOT typed")

log = Table(
    "log",
    metadata,
    Column("game_id", Long, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("author", Integer),  # whose words the command holds, if any
    flag("typed"),  # by the author in this game
    Column("command", Text, nullable=False),  # JSON; see earmark.game.commands
    Index(None, "author", sqlite_where=REPLAYED, postgresql_where=REPLAYED),
    sqlite_with_rowid=False,
)

# The card that a player has in hand on the solo page.
open_cards = Table(
    "open_cards",
    metadata,
    refers("player_id", "players", primary_key=True),
    Column("number", Long, nullable=False),
    Column("dealt_at", Double, nullable=False),
    Column("deal", Text, nullable=False),  # JSON; secret, as it holds the known answers
)

playback_failures = Table(
    "playback_failures",
    metadata,
    serial(),
    Column("at", Double, nullable=False),
    refers("player_id", "players"),
    refers("clip_id", "clips"),
)
