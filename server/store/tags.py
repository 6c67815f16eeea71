"""The vocabulary's rows."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Text, bindparam, cast, func, select

from earmark.server.store import revisions
from earmark.server.store.bulk import batches, upsert
from earmark.server.store.schema.collection import tags

# As one JSON object: SQLite hands the interpreter to the games at each row, and a commit waits for it each time.
_NAMED = {
    dialect: select(cast(gather(tags.c.name, tags.c.id), Text)).where(
        tags.c.name.in_(bindparam("names", expanding=True))
    )
    for dialect, gather in (("sqlite", func.json_group_object), ("postgresql", func.json_object_agg))
}


class Tag(NamedTuple):
    id: int
    name: str
    category: str | None
    merged_into: int | None
    blocked: bool
    imported: bool


def all_tags(connection: Connection) -> list[Tag]:
    rows = connection.execute(select(*(tags.c[field] for field in Tag._fields)).order_by(tags.c.id))
    return [Tag(*row) for row in rows]


def ids_for(connection: Connection, names: Iterable[str], *, imported: bool = False) -> dict[str, int]:
    """Each name's id, adding the tags that are new, in the order given."""
    wanted = list(dict.fromkeys(names))
    ids = _find(connection, wanted)
    if new := [name for name in wanted if name not in ids]:
        rows = [{"name": name, "imported": imported} for name in new]
        connection.execute(upsert(connection, tags).on_conflict_do_nothing(), rows)
        ids |= _find(connection, new)
        revisions.bump(connection, "vocabulary")
    if imported:
        for batch in batches(ids.values()):
            adopt = tags.update().where(tags.c.id.in_(batch), ~tags.c.imported).values(imported=True)
            if connection.execute(adopt).rowcount:
                revisions.bump(connection, "vocabulary")  # a tag that one player had typed is now established
    return ids


def _find(connection: Connection, names: list[str]) -> dict[str, int]:
    found = (connection.scalar(_NAMED[connection.dialect.name], {"names": batch}) for batch in batches(names))
    return {name: tag for text in found for name, tag in json.loads(text or "{}").items()}
