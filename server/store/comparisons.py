"""The bonus round's odd-one-out votes."""

import numpy as np
from sqlalchemy import Connection, select

from earmark.engine.arrays import Indices
from earmark.server.store.schema.people import players
from earmark.server.store.schema.testimony import comparisons


def votes(connection: Connection) -> Indices:
    """Rows of three clip ids, the odd one first. A player counts once for a triple, and an excluded one not at all."""
    query = (
        select(comparisons.c.player_id, comparisons.c.odd_id, comparisons.c.first_id, comparisons.c.second_id)
        .join(players, players.c.id == comparisons.c.player_id)
        .where(~players.c.excluded)
        .order_by(comparisons.c.id)
    )
    latest = {(player, frozenset(clips)): clips for player, *clips in connection.execute(query)}
    return np.array(list(latest.values()), np.intp).reshape(-1, 3)
