"""Whole tables as arrays and totals, for the dashboard's figures. These scan everything: call them in the worker."""

import numpy as np
from sqlalchemy import Connection, case, func, select

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.store.arrays import Records, records_of
from earmark.server.store.conditions import IGNORED_PLAYERS, LISTEN_DESCRIBING, TAG_AFTER_MERGES, TAG_IN_FORCE
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.testimony import evidence, listens
from earmark.server.store.statements import SOURCES, tags_in_force

PLAYED = ("typed", "verified", "solo")

_IN_FORCE = select(tags.c.id).where(TAG_IN_FORCE)
_IN_USE = select(clips.c.id).where(~clips.c.retired)


def words(connection: Connection) -> Records:
    """The evidence that counts, oldest first, with merges applied. `source` is a place in SOURCES."""
    player = func.coalesce(evidence.c.player_id, 0)
    source = case({name: place for place, name in enumerate(SOURCES)}, value=evidence.c.source)
    query = (
        select(evidence.c.clip_id, evidence.c.tag_id, player, source, evidence.c.answer, evidence.c.echo, evidence.c.at)
        .where(player.not_in(IGNORED_PLAYERS))
        .order_by(evidence.c.id)
    )
    found = records_of(connection, query, clip="i8", tag="i8", player="i8", source="i1", answer="i1", echo="?", at="f8")
    found["tag"] = tags_in_force(connection)[found["tag"]]
    return found[found["tag"] >= 0]


def hearings(connection: Connection) -> Records:
    """The listens that count. `free`: the person could type any tag."""
    query = select(listens.c.clip_id, listens.c.player_id, LISTEN_DESCRIBING, listens.c.at, listens.c.seconds).where(
        listens.c.player_id.not_in(IGNORED_PLAYERS)
    )
    return records_of(connection, query, clip="i8", player="i8", free="?", at="f8", seconds="f8")


def settled(connection: Connection) -> Records:
    """The yes and no labels of the clips and tags in use."""
    query = select(labels.c.clip_id, labels.c.tag_id, labels.c.label == "yes").where(
        labels.c.label != "unsure", labels.c.clip_id.not_in(select(clips.c.id).where(clips.c.retired))
    )
    found = records_of(connection, query, clip="i8", tag="i8", yes="?")
    return found[np.isin(found["tag"], connection.scalars(_IN_FORCE).all())]


def suggested(connection: Connection) -> Records:
    found = records_of(connection, select(suggestions.c.clip_id, suggestions.c.tag_id), clip="i8", tag="i8")
    return found[np.isin(found["clip"], connection.scalars(_IN_USE).all())]


def rounds(connection: Connection) -> dict[str, dict[str, int]]:
    """Describing rounds by company and outcome. A round between two people left two listens."""
    query = select(listens.c.company, listens.c.outcome, func.count()).where(
        listens.c.kind == "describe",
        listens.c.partner_id.is_(None) | (listens.c.player_id < listens.c.partner_id),
    )
    found: dict[str, dict[str, int]] = {}
    for company, outcome, count in connection.execute(query.group_by(listens.c.company, listens.c.outcome)):
        found.setdefault(company, {})[outcome] = count
    return found


def words_by_player(connection: Connection) -> dict[int, int]:
    """Excluded players too, here and below: a researcher may want to readmit one."""
    query = select(evidence.c.player_id, func.count()).where(evidence.c.player_id.is_not(None))
    return {row[0]: row[1] for row in connection.execute(query.group_by(evidence.c.player_id))}


def seconds_by_player(connection: Connection) -> dict[int, int]:
    rows = records_of(connection, select(listens.c.player_id, listens.c.seconds), player="i8", seconds="f8")
    return {player: round(total) for player, total in enumerate(np.bincount(rows["player"], rows["seconds"])) if total}


def checks_by_player(connection: Connection) -> dict[int, tuple[int, int]]:
    """How many questions with a known answer each player answered, and how many as the label now says."""
    theirs = (labels.c.clip_id == evidence.c.clip_id) & (labels.c.tag_id == TAG_AFTER_MERGES)
    right = evidence.c.answer == case((labels.c.label == "yes", YES), else_=NO)
    query = (
        select(evidence.c.player_id, func.count(), func.count().filter(right))
        .select_from(evidence.join(tags).join(labels, theirs))
        .where(evidence.c.chosen == "known", evidence.c.answer != UNSURE, labels.c.label != "unsure")
    )
    return {row[0]: (row[1], row[2]) for row in connection.execute(query.group_by(evidence.c.player_id))}
