"""What learning makes of the evidence. All of it can be rebuilt."""

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, Table, Text

from earmark.server.store.schema.base import count, metadata, refers, serial, words

labels = Table(
    "labels",
    metadata,
    refers("clip_id", "clips", primary_key=True),
    refers("tag_id", "tags", primary_key=True),
    Column("label", Text, nullable=False),  # yes, no or unsure
    Column("confidence", Double, nullable=False),  # the probability of yes, from people's evidence alone
    Column("source", Text, nullable=False),  # the evidence's sources, sorted and joined by "+"
    count("yes"),  # how many people said so
    count("no"),
    Index(None, "tag_id", "label"),
    sqlite_with_rowid=False,
)

suggestions = Table(
    "suggestions",
    metadata,
    refers("clip_id", "clips", primary_key=True),
    refers("tag_id", "tags", primary_key=True),
    Column("probability", Double, nullable=False),
    Column("origin", Text, nullable=False),  # neighbours, svm or both
    sqlite_with_rowid=False,
)

# One row for each training.
runs = Table(
    "runs",
    metadata,
    serial(),
    Column("at", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    count("clips"),
    count("labelled"),
    count("suggested"),
    count("tags"),
    Column("roc_auc", Double),  # held out, mean over tags
    words("model"),  # the folder under models/
)

# What the web process deals from; see earmark.game.deck. Only the newest row is kept.
decks = Table("decks", metadata, serial(), Column("deck", LargeBinary, nullable=False), sqlite_autoincrement=True)
