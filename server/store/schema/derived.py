"""What learning makes of the evidence. All of it can be rebuilt."""

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, Table, Text

from earmark.server.store.schema.base import count, metadata, refers, serial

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
    refers("tag_id", "tags", primary_key=True, index=True),  # or each tag that a withdrawal deletes costs a scan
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
)

# What the lists for researchers sort by. No foreign keys: a withdrawal may delete a tag while these are computed.
tag_figures = Table(
    "tag_figures",
    metadata,
    Column("tag_id", Integer, primary_key=True, autoincrement=False),
    count("uses"),  # pieces of evidence, merged tags included
    count("labelled"),  # clips
    count("suggested"),
    Column("typing_alpha", Double),
    count("typing_clips"),
    Column("answer_alpha", Double),
    count("answer_clips"),
)

player_figures = Table(
    "player_figures",
    metadata,
    Column("player_id", Integer, primary_key=True, autoincrement=False),
    count("words"),  # typed tags and answers
    count("seconds"),
    Column("precision", Double),  # of typed tags, and
    Column("accuracy", Double),  # of answers, as the consensus estimates them
    count("checked"),  # answers to questions whose answer is known
    count("correct"),
)

# What the web process deals from; see earmark.game.deck. Only the newest row is kept.
decks = Table("decks", metadata, serial(), Column("deck", LargeBinary, nullable=False), sqlite_autoincrement=True)
