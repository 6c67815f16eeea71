"""Appending what people heard and said, from a game, the solo page or the catalogue."""

from collections.abc import Sequence

from msgspec.structs import astuple
from sqlalchemy import Connection

from earmark.game.evidence import Comparison, Evidence, Listen
from earmark.server.store import revisions, tags
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema import testimony


def append(
    connection: Connection,
    evidence: Sequence[Evidence] = (),
    listens: Sequence[Listen] = (),
    comparisons: Sequence[Comparison] = (),
) -> None:
    if evidence:
        tag_ids = tags.ids_for(connection, (item.tag for item in evidence))
        rows = [(tag_ids[item.tag], *astuple(item)[1:]) for item in evidence]
        insert_many(connection, testimony.evidence, ("tag_id", *Evidence.__struct_fields__[1:]), rows)
    if listens:
        insert_many(connection, testimony.listens, Listen.__struct_fields__, map(astuple, listens))
    if comparisons:
        insert_many(connection, testimony.comparisons, Comparison.__struct_fields__, map(astuple, comparisons))
    if evidence or listens:
        revisions.bump(connection, "evidence")
