"""What the queries mean by a tag in force, a labelled clip, a describing listen and the like, each stated once."""

from sqlalchemy import ColumnElement, Table, exists, func, select

from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.derived import labels
from earmark.server.store.schema.people import players
from earmark.server.store.schema.play import seats
from earmark.server.store.schema.testimony import listens

TAG_IN_FORCE = tags.c.merged_into.is_(None) & ~tags.c.blocked
TAG_AFTER_MERGES = func.coalesce(tags.c.merged_into, tags.c.id)
CLIP_LABELLED = exists().where(labels.c.clip_id == clips.c.id, labels.c.label == "yes")
LISTEN_DESCRIBING = listens.c.kind.in_(("describe", "scout"))  # the person could type any tag
IGNORED_PLAYERS = select(players.c.id).where(players.c.excluded | players.c.withdrawn)


def no_longer_secret(table: Table, player: int) -> ColumnElement[bool]:
    """Leaves out the rows of the game that the player sits in, since its clips are still its secret."""
    running = select(seats.c.game_id).where(seats.c.player_id == player, seats.c.left_at.is_(None))
    return table.c.game_id.is_(None) | table.c.game_id.not_in(running)
