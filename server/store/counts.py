"""The campaign in a few numbers."""

from sqlalchemy import Connection, func, select

from earmark.server.store.conditions import TAG_IN_FORCE
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.people import players
from earmark.server.store.schema.play import games
from earmark.server.store.schema.testimony import evidence


def counts(connection: Connection) -> dict[str, int]:
    """`labels` are settled yes or no; `votes` are people's single answers and typed tags."""
    rows = select(func.count())
    queries = {
        "clips": rows.select_from(clips),
        "playable": rows.where(clips.c.ready, ~clips.c.retired),
        "tags": rows.where(TAG_IN_FORCE),
        "players": rows.where(~players.c.withdrawn),
        "games": rows.select_from(games),
        "labels": rows.where(labels.c.label != "unsure"),
        "suggestions": rows.select_from(suggestions),
        "votes": rows.where(evidence.c.player_id.is_not(None)),
    }
    return {name: connection.execute(query).scalar_one() for name, query in queries.items()}
