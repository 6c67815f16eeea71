"""From a consensus and features to a model, in memory."""

from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Floats, Indices, Mask, batches, sample_rows
from earmark.engine.consensus import Consensus
from earmark.engine.estimate import best_estimate, fit_join, learnable_tags, training_labels
from earmark.engine.propagation import Propagator, propagate
from earmark.engine.saved import SavedModel
from earmark.engine.similarity import embed
from earmark.server.store.corpus import Corpus
from earmark.server.store.model import Model
from earmark.server.store.tags import Tag

MOST_TAGS, MOST_PAIRS = 1000, 60_000_000  # the tags with the most labels are learnt
_SCORED_CLIPS = 5000
_BATCH_PAIRS = 3_000_000


class Trained(NamedTuple):
    model: Model
    propagator: Propagator | None
    """None while there is nothing to learn from."""
    labelled: Mask


def train(consensus: Consensus, corpus: Corpus, audible: Mask) -> Trained:
    """`audible` is by tag id."""
    clips = corpus.ids
    tags = learnable_tags(consensus, min(MOST_TAGS, MOST_PAIRS // len(clips)))
    labelled, labels = training_labels(consensus, clips, tags)
    if not labelled.any():
        none = np.empty((0, len(clips)), np.float32)
        embedding, nobody = embed(corpus.features, corpus.blocks), np.empty((len(clips), 0), np.intp)
        return Trained(
            Model(clips, tags[:0], none, none, none.astype(np.uint8), embedding, nobody, none), None, labelled
        )
    spread = propagate(corpus.features, labelled, labels, corpus.artists, audible=audible[tags], blocks=corpus.blocks)
    join = fit_join(consensus, clips[labelled], tags, spread.probabilities[labelled])
    affinities, estimates = (np.empty((len(tags), len(clips)), np.float32) for _ in range(2))
    for part in batches(len(clips), _BATCH_PAIRS // len(tags)):
        affinities[:, part] = spread.probabilities[part].T
        estimates[:, part] = best_estimate(consensus, clips[part], tags, spread.probabilities[part], join).T
    origins = np.ascontiguousarray(((spread.origins + 1) * spread.suggested).T)
    neighbours = np.where(spread.neighbours >= 0, clips[spread.neighbours], -1)
    model = Model(clips, tags, affinities, estimates, origins, spread.embedding, neighbours, join)
    return Trained(model, spread.model, labelled)


def portable(trained: Trained, corpus: Corpus, tags: dict[int, Tag]) -> SavedModel | None:
    """The model with the names that let it tag audio from outside the collection."""
    if trained.propagator is None:
        return None
    names = tuple(tags[tag].name for tag in trained.model.tags.tolist())
    clips = tuple(corpus.names[row] for row in np.flatnonzero(trained.labelled))
    return SavedModel(trained.propagator, names, corpus.feature_sets, clips)


def open_suggestions(model: Model, consensus: Consensus) -> tuple[Indices, Indices]:
    """The places of the clip and the tag of each suggestion that has no label, ordered by clip and tag."""
    suggested = model.origins.T > 0
    pairs, rows, columns = consensus.within(model.clips, model.tags)
    suggested[rows, columns] &= consensus.labels[pairs] == 0
    rows, columns = np.nonzero(suggested)
    return rows, columns


def held_out_auc(trained: Trained) -> float | None:
    """The mean over tags, against people's evidence. None while no tag has both kinds of clip."""
    from earmark.engine.metrics.tagging import roc_auc  # scipy.stats takes half a second to import

    if trained.propagator is None:
        return None
    sample = sample_rows(len(trained.propagator.labels), _SCORED_CLIPS)
    affinities: Floats = trained.model.affinities[:, np.flatnonzero(trained.labelled)[sample]].T
    heard = trained.propagator.audible
    score = roc_auc(trained.propagator.labels[sample][:, heard] > 0.5, affinities[:, heard])
    return None if np.isnan(score) else score
