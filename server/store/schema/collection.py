"""The music and its vocabulary."""

from sqlalchemy import Column, Double, LargeBinary, Table, Text

from earmark.server.store.schema.base import flag, metadata, refers, serial, words

tracks = Table(
    "tracks",
    metadata,
    serial(),
    Column("digest", Text, nullable=False, unique=True),  # of the file's bytes, so that a copy is noticed
    Column("source", LargeBinary, nullable=False),  # the file's path as bytes: it need not be UTF-8
)

clips = Table(
    "clips",
    metadata,
    serial(),
    Column("name", Text, nullable=False, unique=True),  # `clip_id` in imports and exports
    refers("track_id", "tracks", nullable=True, index=True),
    words("path"),
    words("artist"),
    words("album"),
    words("title"),
    words("licence"),
    words("details"),  # JSON: the further columns of a MagnaTagATune clip file
    Column("start", Double),
    Column("seconds", Double),
    flag("ready"),  # its playable audio is in place
    flag("retired"),
)

features = Table(
    "features",
    metadata,
    Column("kind", Text, primary_key=True),  # see earmark.server.store.features
    refers("clip_id", "clips", primary_key=True),
    Column("vector", LargeBinary, nullable=False),  # little-endian float32
)

tags = Table(
    "tags",
    metadata,
    serial(),
    Column("name", Text, nullable=False, unique=True),
    Column("category", Text),  # set by a person; NULL leaves it to the built-in list
    refers("merged_into", "tags", nullable=True),  # always a tag that is not itself merged
    flag("blocked"),
    flag("imported"),
    flag("kept_apart"),  # a researcher turned down the proposal to merge it
)
