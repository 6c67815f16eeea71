"""What people heard and said. Append-only: only a withdrawal deletes rows. The words are in earmark.game.evidence."""

from sqlalchemy import Column, Double, Index, Integer, SmallInteger, Table, Text

from earmark.server.store.schema.base import Long, flag, metadata, refers, serial, words

evidence = Table(
    "evidence",
    metadata,
    serial(),
    refers("clip_id", "clips"),
    refers("tag_id", "tags", index=True),
    refers("player_id", "players", nullable=True, index=True),  # NULL for a trusted import
    # typed, verified (in a game), solo, catalogue, researcher, imported (trusted), votes or choice (imported answers)
    Column("source", Text, nullable=False),
    Column("answer", SmallInteger, nullable=False),  # 1 yes, -1 no, 0 not sure or taken back
    Column("at", Double, nullable=False),
    Column("times", Integer, nullable=False, server_default="1"),  # an imported table's `count`
    Column("game_id", Long),
    Column("round", Integer),
    words("outcome"),
    words("company"),
    Column("partner_id", Integer),
    flag("same_address"),
    flag("echo"),  # the partner had already shown this tag
    words("chosen"),  # why the question was asked
    words("origin"),  # what had suggested the tag
    Column("probability", Double),  # the suggestion's, when it was asked
    Index(None, "clip_id", "tag_id"),
)

# One person hearing one clip. With it, silence about a tag is evidence too.
listens = Table(
    "listens",
    metadata,
    serial(),
    refers("clip_id", "clips", index=True),
    refers("player_id", "players"),
    Column("kind", Text, nullable=False),  # describe, scout, verify, bonus or solo
    Column("at", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("game_id", Long),
    Column("round", Integer),
    words("outcome"),
    words("company"),
    Column("partner_id", Integer),
    flag("same_address"),
    words("guess"),
    Index(None, "player_id", "kind"),  # time on the solo page is paid for, and found without reading the rest
)

# A bonus round's vote: of three clips, `odd_id` is least like the other two.
comparisons = Table(
    "comparisons",
    metadata,
    serial(),
    refers("player_id", "players", index=True),
    refers("odd_id", "clips"),
    refers("first_id", "clips"),
    refers("second_id", "clips"),
    Column("at", Double, nullable=False),
    Column("game_id", Long),
    Column("round", Integer),
)
