"""Feature vectors: one for each clip and kind (`ness`, `descriptors` or `imported`), all of a kind equally long."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from earmark.server.store import revisions
from earmark.server.store.bulk import batches, insert_many
from earmark.server.store.schema.collection import features
from earmark.server.store.settings import read_value, write_value

IMPORTED = "imported"
STORED = np.dtype("<f4")


def load(connection: Connection, kind: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The row ids of the clips that have this kind, ascending, and their vectors. Retired clips are included."""
    query = select(features.c.clip_id, features.c.vector).where(features.c.kind == kind).order_by(features.c.clip_id)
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
    query = select(features.c.kind, func.count()).group_by(features.c.kind)
    return dict(connection.execute(query).all())


def save(connection: Connection, kind: str, vectors: Sequence[tuple[int, NDArray[np.float32]]]) -> None:
    """Store each clip's vector, in place of any that it had."""
    for batch in batches(clip for clip, _ in vectors):
        connection.execute(features.delete().where(features.c.kind == kind, features.c.clip_id.in_(batch)))
    rows = [(kind, clip, vector.astype(STORED, copy=False).tobytes()) for clip, vector in vectors]
    insert_many(connection, features, ("kind", "clip_id", "vector"), rows)
    revisions.bump(connection, "collection")


def imported_names(connection: Connection) -> list[str]:
    """The column names of the imported vectors."""
    return list(read_value(connection, "imported_features") or [])


def restart_imported(connection: Connection, names: Sequence[str]) -> None:
    """Drop the imported vectors, for ones with other columns."""
    connection.execute(features.delete().where(features.c.kind == IMPORTED))
    write_value(connection, "imported_features", list(names))
    revisions.bump(connection, "collection")
