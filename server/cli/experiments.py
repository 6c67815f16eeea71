"""A campaign as the engine's experiments take it. Labels come straight from the evidence, so none is stale."""

import numpy as np

from earmark.engine.arrays import Floats, Indices, group_codes
from earmark.engine.evaluation.collection import Collection
from earmark.engine.similarity import embed, hybrid
from earmark.server.errors import InputError
from earmark.server.jobs.learning.reading import Reader
from earmark.server.jobs.learning.training import MOST_PAIRS, MOST_TAGS
from earmark.server.store import Connection, clips, comparisons, corpus, features


def collection_of(connection: Connection) -> tuple[Collection, corpus.Corpus]:
    """Every clip with features, and its Yes labels for the commonest tags, as many as learning would take."""
    found = corpus.load(connection)
    if found is None:
        raise InputError("No clip has features. Run `earmark import audio` or `earmark import features` first.")
    reading = Reader().read(connection)
    consensus = reading.consensus
    yes = (consensus.labels > 0) & np.isin(consensus.clips, found.ids)
    tags, counts = np.unique(consensus.tags[yes], return_counts=True)
    tags = np.sort(tags[np.argsort(-counts, kind="stable")[: min(MOST_TAGS, MOST_PAIRS // len(found.ids))]])
    pairs, rows, columns = consensus.within(found.ids, tags)
    labels = np.zeros((len(found.ids), len(tags)), bool)
    labels[rows, columns] = consensus.labels[pairs] > 0
    albums = {clip.id: clip.description.album for clip in clips.all_clips(connection)}
    collection = Collection(
        found.features,
        labels,
        tuple(reading.tags[tag].name for tag in tags.tolist()),
        group_codes(found.artists, len(found.ids)),
        group_codes([albums[clip] for clip in found.ids.tolist()], len(found.ids)),
        found.blocks,
        _vectors(connection, "ness", found.ids) if corpus.AUDIO in found.feature_sets else None,
        reading.audible[tags],
    )
    return collection, found


def similarities_and_votes(connection: Connection) -> tuple[dict[str, Floats], Indices]:
    """The similarity in use, those of the other feature sets, and the hybrid with tags; and the votes as their rows."""
    collection, found = collection_of(connection)
    in_use = embed(found.features, found.blocks)
    similarities = {f"{' + '.join(found.feature_sets)} (in use)": in_use}
    for kind in sorted(features.counts(connection)):
        if (kind,) != found.feature_sets and (vectors := _vectors(connection, kind, found.ids)) is not None:
            similarities[kind] = embed(vectors)
    if collection.labels.any():
        similarities["in use + labels"] = hybrid(in_use, collection.labels.astype(np.float32))
    votes = comparisons.votes(connection)
    return similarities, np.searchsorted(found.ids, votes[np.isin(votes, found.ids).all(axis=1)])


def _vectors(connection: Connection, kind: str, ids: Indices) -> Floats | None:
    """None unless all of these clips have that kind."""
    having, vectors = features.load(connection, kind)
    return vectors[np.searchsorted(having, ids)] if np.isin(ids, having).all() else None
