"""Feature vectors: one for each clip and kind (`ness`, `descriptors` or `imported`), all of a kind equally long.

Imported vectors lie on one of two shelves. Their replacements fill the other, unseen, and take over in one step.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from earmark.server.store import revisions
from earmark.server.store.bulk import batches, insert_many
from earmark.server.store.database import Database
from earmark.server.store.pacing import write_in_turns
from earmark.server.store.schema.collection import features
from earmark.server.store.settings import read_value, write_value

IMPORTED = "imported"
INCOMING = "incoming"  # the kind to save under, before `adopt_incoming`
_SHELVES = (IMPORTED, "imported-2")
STORED = np.dtype("<f4")


def load(connection: Connection, kind: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The row ids of the clips that have this kind, ascending, and their vectors. Retired clips are included."""
    shelved = features.c.kind == _shelf(connection, kind)
    query = select(features.c.clip_id, features.c.vector).where(shelved).order_by(features.c.clip_id)
    ids: list[int] = []
    packed = bytearray()
    for part in connection.execute(query, execution_options={"yield_per": 4096}).partitions():
        clips, vectors = zip(*part, strict=True)
        ids += clips
        packed += b"".join(vectors)
    matrix = np.frombuffer(packed, STORED).astype(np.float32, copy=False)
    return np.array(ids, np.int64), matrix.reshape(len(ids), -1 if ids else 0)


def counts(connection: Connection) -> dict[str, int]:
    """How many clips have each kind."""
    query = select(features.c.kind, func.count()).where(features.c.kind != _shelf(connection, INCOMING))
    found = connection.execute(query.group_by(features.c.kind))
    return {IMPORTED if kind in _SHELVES else kind: count for kind, count in found}


def save(connection: Connection, kind: str, vectors: Sequence[tuple[int, NDArray[np.float32]]]) -> None:
    """Store each clip's vector, in place of any that it had."""
    shelf = _shelf(connection, kind)
    _remove(connection, shelf, [clip for clip, _ in vectors])
    rows = [(shelf, clip, vector.astype(STORED, copy=False).tobytes()) for clip, vector in vectors]
    insert_many(connection, features, ("kind", "clip_id", "vector"), rows)
    if kind != INCOMING:
        revisions.bump(connection, "collection")


def imported_names(connection: Connection) -> list[str]:
    """The column names of the imported vectors."""
    return list(read_value(connection, "imported_features") or [])


def adopt_incoming(connection: Connection, names: Sequence[str]) -> None:
    """Make the incoming vectors, which have these columns, the imported ones. The old ones become the incoming."""
    write_value(connection, "imported_shelf", _shelf(connection, INCOMING))
    write_value(connection, "imported_features", list(names))
    revisions.bump(connection, "collection")


def clear_incoming(database: Database) -> None:
    """Delete the vectors that were replaced, or that an interrupted import left."""
    with database.read() as connection:
        shelf = _shelf(connection, INCOMING)
        clips = connection.scalars(select(features.c.clip_id).where(features.c.kind == shelf)).all()
    write_in_turns(database, clips, lambda to, part: _remove(to, shelf, part), weight=4)


def _shelf(connection: Connection, kind: str) -> str:
    """The `kind` column of this kind's rows."""
    if kind not in (IMPORTED, INCOMING):
        return kind
    in_use = _SHELVES.index(read_value(connection, "imported_shelf") or IMPORTED)
    return _SHELVES[in_use if kind == IMPORTED else 1 - in_use]


def _remove(connection: Connection, shelf: str, clips: Sequence[int]) -> None:
    for batch in batches(clips):
        connection.execute(features.delete().where(features.c.kind == shelf, features.c.clip_id.in_(batch)))
