"""Players, researchers and what they report."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from earmark.server.store.schema.base import Long, count, flag, metadata, refers, serial, words

players = Table(
    "players",
    metadata,
    serial(),
    Column("pseudonym", Text, nullable=False, unique=True),  # random; the only name that is exported
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),  # guest, member, researcher, or imported with a table of votes
    Column("login", Text, unique=True),  # the folded name of someone who can sign in
    Column("password", Text),  # a salted hash
    count("epoch"),  # raising it ends all of the player's sessions
    Column("created_at", Double, nullable=False),
    count("points"),
    count("consent"),  # the version of the consent text that was accepted
    flag("invited"),
    flag("excluded"),
    flag("withdrawn"),
    Index(None, "points"),
)

scores = Table(
    "scores",
    metadata,
    refers("player_id", "players", primary_key=True),
    Column("day", Integer, primary_key=True),  # days since 1970, UTC
    count("points"),
    Index(None, "day", "points"),
)

reports = Table(
    "reports",
    metadata,
    serial(),
    Column("at", Double, nullable=False),
    refers("player_id", "players"),
    Column("game_id", Long),
    refers("partner_id", "players", nullable=True),
    refers("clip_id", "clips", nullable=True),
    words("reason"),
    flag("handled"),
)
