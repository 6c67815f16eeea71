"""The campaign in a few numbers."""

from sqlalchemy import Connection, func, select

from earmark.server.store.conditions import TAG_IN_FORCE
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.people import players
from earmark.server.store.schema.play import games
from earmark.server.store.schema.testimony import evidence

_ROWS = select(func.count())
# `labels` are settled yes or no; `votes` are people's single answers and typed tags.
COUNTED = {
    "clips": _ROWS.select_from(clips),
    "playable": _ROWS.where(clips.c.ready, ~clips.c.retired),
    "tags": _ROWS.where(TAG_IN_FORCE),
    "players": _ROWS.where(~players.c.withdrawn),
    "games": _ROWS.select_from(games),
    "labels": _ROWS.where(labels.c.label != "unsure"),
    "suggestions": _ROWS.select_from(suggestions),
    "votes": _ROWS.where(evidence.c.player_id.is_not(None)),
}


def counts(connection: Connection) -> dict[str, int]:
    return {name: connection.execute(query).scalar_one() for name, query in COUNTED.items()}
