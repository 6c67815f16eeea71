"""The collection as learning sees it: the clips in force, and the features that the campaign has chosen."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from earmark.engine.arrays import Floats, Indices
from earmark.server.store import features, settings
from earmark.server.store.arrays import whole_numbers
from earmark.server.store.schema.collection import clips

AUDIO = "descriptors"
_CHOICES = {"audio": (AUDIO,), "imported": (features.IMPORTED,), "both": (AUDIO, features.IMPORTED)}


class Corpus(NamedTuple):
    """The clips that are not retired and have all the chosen features, by ascending id."""

    ids: Indices
    names: list[str]
    artists: list[str]
    """A clip of an unknown artist has its track in that place, or else ""."""
    features: Floats
    feature_sets: tuple[str, ...]
    blocks: tuple[int, ...]
    """Each set's width."""


def load(connection: Connection, feature_sets: tuple[str, ...] | None = None) -> Corpus | None:
    """With the campaign's choice of sets, unless others are given. None if no clip has them."""
    feature_sets = feature_sets or chosen_sets(connection)
    query = select(clips.c.id, clips.c.name, clips.c.artist, clips.c.track_id).where(~clips.c.retired)
    described = {row[0]: row for row in connection.execute(query).all()}
    loaded = [features.load(connection, kind) for kind in feature_sets]
    ids = np.fromiter(described, np.intp)
    for having, _ in loaded:
        ids = np.intersect1d(ids, having, assume_unique=True)
    if not (loaded and len(ids)):
        return None
    parts = [matrix if len(having) == len(ids) else matrix[np.searchsorted(having, ids)] for having, matrix in loaded]
    rows = [described[clip] for clip in ids.tolist()]
    return Corpus(
        ids,
        [name for _, name, _, _ in rows],
        [artist or (f"\0{track}" if track else "") for _, _, artist, track in rows],
        parts[0] if len(parts) == 1 else np.hstack(parts),
        feature_sets,
        tuple(part.shape[1] for part in parts),
    )


def chosen_sets(connection: Connection) -> tuple[str, ...]:
    """Left to itself, a campaign uses both sets if they cover as many clips, and else the one that covers more."""
    counts = features.counts(connection)
    choice = settings.load(connection).features
    if present := tuple(kind for kind in _CHOICES.get(choice, ()) if kind in counts):
        return present
    most = max(counts.get(kind, 0) for kind in _CHOICES["both"])
    return tuple(kind for kind in _CHOICES["both"] if counts.get(kind) == most)


def playable(connection: Connection) -> Indices:
    query = select(clips.c.id).where(clips.c.ready, ~clips.c.retired).order_by(clips.c.id)
    ids: Indices = whole_numbers(connection, query)[0]
    return ids
