"""The source files, and where in them the clips lie."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from earmark.server.store import revisions
from earmark.server.store.bulk import batches
from earmark.server.store.schema.collection import clips, features, tracks


class Track(NamedTuple):
    id: int
    digest: str
    source: Path


class Cut(NamedTuple):
    """A clip's place in its track."""

    clip: int
    name: str
    source: Path
    digest: str
    start: float
    seconds: float


def all_tracks(connection: Connection) -> list[Track]:
    rows = connection.execute(select(tracks.c.id, tracks.c.digest, tracks.c.source).order_by(tracks.c.id))
    return [Track(track, digest, Path(os.fsdecode(source))) for track, digest, source in rows]


def add(connection: Connection, digest: str, source: Path) -> Track:
    values = {"digest": digest, "source": os.fsencode(source)}
    return Track(connection.execute(tracks.insert().returning(tracks.c.id), values).scalar_one(), digest, source)


def relocate(connection: Connection, moved: Track) -> None:
    """Note that a track's file was moved, or that its tags were edited."""
    values = {"digest": moved.digest, "source": os.fsencode(moved.source)}
    connection.execute(tracks.update().where(tracks.c.id == moved.id), values)
    revisions.bump(connection, "collection")


def place(connection: Connection, track: int, places: Sequence[tuple[int, float, float]]) -> None:
    """Give clips their audio: (clip, start, seconds)."""
    rows = [{"clip": clip, "track_id": track, "start": start, "seconds": seconds} for clip, start, seconds in places]
    connection.execute(clips.update().where(clips.c.id == bindparam("clip")), rows)
    revisions.bump(connection, "collection")


def fingerprints(connection: Connection, track: int) -> list[bytes]:
    """The stored Ness features of a track's clips, which change with its sound and not with its tags."""
    query = select(features.c.vector).join(clips).where(clips.c.track_id == track, features.c.kind == "ness")
    return list(connection.scalars(query))


def unready(connection: Connection) -> list[Cut]:
    """The clips in use that have a track but no playable audio yet."""
    columns = (clips.c.id, clips.c.name, tracks.c.source, tracks.c.digest, clips.c.start, clips.c.seconds)
    query = select(*columns).join_from(clips, tracks).where(~clips.c.ready, ~clips.c.retired)
    rows = connection.execute(query.order_by(clips.c.id))
    return [Cut(row[0], row[1], Path(os.fsdecode(row[2])), row[3], row[4], row[5]) for row in rows]


def mark_ready(connection: Connection, ready: Sequence[int]) -> None:
    for batch in batches(ready):
        connection.execute(clips.update().where(clips.c.id.in_(batch)).values(ready=True))
    revisions.bump(connection, "collection")
