"""Default propagation: Sordo's neighbours and the stacked SVM, joined into one probability for each clip and tag.

Neighbours are sought among labelled clips only. A labelled clip is treated like any other, but without its own
labels: it is not its own neighbour, and the SVM's stages that judge it were trained without it. Nothing that is
suggested here is trained on. Neither librosa nor scikit-learn is imported.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.engine.arrays import (
    Floats,
    Groups,
    Indices,
    Mask,
    as_features,
    as_labels,
    batches,
    group_codes,
    sample_rows,
    sigmoid,
)
from earmark.engine.neighbours import nearest
from earmark.engine.rare_tags import RareTags
from earmark.engine.similarity import EMBEDDING_SIZE, Space, embedding_of
from earmark.engine.stack import Settings, Stack, fit_stack
from earmark.engine.votes import PRIOR_WEIGHTS, Votes, fit_join, weighted_sums

ORIGINS = ("svm", "neighbours", "both")
NEIGHBOURS = 10
THRESHOLD = 0.2
"""Sordo's 20% rule. For calibrated probabilities it is also about the threshold that gives the best F2."""
_SVM_EXAMPLES = 2.5
_UNSUPPORTED = 0.15
_JOINED_PAIRS = 500_000
_BATCH_PAIRS = 250_000


class Suggestions(NamedTuple):
    """The first three are (clips, tags)."""

    probabilities: Floats
    suggested: Mask
    origins: NDArray[np.uint8]
    """Places in `ORIGINS`."""
    neighbours: Indices
    """(clips, 10): places among the labelled clips, nearest first, padded with -1."""


@dataclass(frozen=True)
class Propagator:
    """All that is needed to suggest tags for audio from outside the collection."""

    space: Space
    stack: Stack
    embedding: Floats
    labels: Floats
    """Both for the labelled clips only."""
    examples: Floats
    rare: RareTags
    weights: Floats
    audible: Mask

    def suggest(self, features: ArrayLike) -> Suggestions:
        """Suggestions for new clips, whose artists are taken to be strangers."""
        points = self.space.transform(as_features(features))
        embedding = embedding_of(points)
        around = nearest(embedding, self.embedding, NEIGHBOURS).rows
        none = np.zeros((len(points), 1), np.float32)
        votes = Votes(*_near_votes(self, embedding, around), none, none)
        return Suggestions(*_judge(self, self.stack.logits(points), votes, embedding, np.full(len(points), -1)), around)


@dataclass(frozen=True)
class Propagation:
    """The fields of `Suggestions` for a whole collection, but `neighbours` holds row numbers of that collection."""

    probabilities: Floats
    suggested: Mask
    origins: NDArray[np.uint8]
    neighbours: Indices
    embedding: Floats
    """As `similarity.embed` gives it."""
    model: Propagator


def propagate(
    features: ArrayLike,
    labelled: ArrayLike,
    labels: ArrayLike,
    artists: Groups | None = None,
    *,
    audible: ArrayLike | None = None,
    blocks: Sequence[int] | None = None,
) -> Propagation:
    """Spread tags over a collection.

    `features` is (clips, features) and `labelled` a boolean for each clip. `labels` has a row of probabilities for
    each labelled clip, in order. `artists` has one for each clip, None or "" if unknown. A tag whose `audible` is
    False is never suggested, and its probability is its base rate. `blocks` is as for `Space.fit`.
    """
    matrix, known = as_features(features), np.asarray(labelled)
    if known.dtype != bool or known.shape != (len(matrix),):
        raise ValueError(f"Expected `labelled` to hold a boolean for each of {len(matrix)} clips.")
    rows = np.flatnonzero(known)
    truth = as_labels(labels, len(rows))
    if not truth.size:
        raise ValueError("Propagation needs at least one labelled clip and one tag.")
    tag_count = truth.shape[1]
    can_hear = np.ones(tag_count, bool) if audible is None else np.asarray(audible, dtype=bool)
    if can_hear.shape != (tag_count,):
        raise ValueError(f"Expected `audible` to hold a boolean for each of {tag_count} tags.")
    groups = group_codes(artists, len(matrix))

    space = Space.fit(matrix, blocks)
    logits, embedding, stack = _svm_logits(space, matrix, known, truth, groups)
    own = np.where(known, known.cumsum() - 1, -1)
    around = nearest(embedding, embedding[rows], NEIGHBOURS, filters=[(own, np.arange(len(rows)))]).rows
    rare = RareTags.find(embedding, known, truth)
    examples = truth.sum(axis=0, dtype=np.float64).astype(np.float32)
    model = Propagator(space, stack, embedding[rows], truth, examples, rare, PRIOR_WEIGHTS, can_hear)
    kin = _Kin(groups, own, truth)

    def votes_of(clips: Indices) -> Votes:
        return Votes(*_near_votes(model, embedding[clips], around[clips]), *kin.votes(clips))

    sample = sample_rows(len(rows), max(_JOINED_PAIRS // tag_count, 50))
    weights = fit_join(votes_of(rows[sample]), logits[rows[sample]], examples - truth[sample], truth[sample])
    model = replace(model, weights=weights)

    # Each batch of log-odds is overwritten by its probabilities, which saves the largest array.
    suggested, origins = np.empty(logits.shape, bool), np.empty(logits.shape, np.uint8)
    for part in batches(len(matrix), max(_BATCH_PAIRS // tag_count, 16)):
        votes = votes_of(np.arange(part.start, part.stop))
        logits[part], suggested[part], origins[part] = _judge(model, logits[part], votes, embedding[part], own[part])
    return Propagation(logits, suggested, origins, np.where(around >= 0, rows[around], -1), embedding, model)


def _svm_logits(
    space: Space, features: Floats, known: Mask, labels: Floats, groups: Indices
) -> tuple[Floats, Floats, Stack]:
    """Every clip's log-odds, held out for the labelled; every clip's embedding; and the model."""
    points = space.transform(features[known])
    stack, _, held_out = fit_stack(points, labels, groups[known], Settings())
    embedding = np.empty((len(features), min(EMBEDDING_SIZE, features.shape[1])), np.float32)
    logits = np.empty((len(features), labels.shape[1]), np.float32)
    embedding[known], logits[known] = embedding_of(points), held_out
    others = np.flatnonzero(~known)
    for part in batches(len(others), 8192):
        points = space.transform(features[others[part]])
        embedding[others[part]], logits[others[part]] = embedding_of(points), stack.logits(points)
    return logits, embedding, stack


class _Kin:
    """The labels of each clip's artist, without the clip's own."""

    def __init__(self, groups: Indices, own: Indices, labels: Floats) -> None:
        self._own, self._labels = own, labels
        labelled = groups[own >= 0]
        sizes, counts = np.bincount(groups), np.bincount(labelled, minlength=groups.max() + 1)
        # Only artists with a labelled clip and some other clip get a row; row 0 is empty and serves the rest.
        shared = (sizes > 1) & (counts > 0)
        place = shared.cumsum() * shared
        self._place = place[groups]
        self._sums = np.zeros((shared.sum() + 1, labels.shape[1]), np.float32)
        np.add.at(self._sums, place[labelled], labels)
        self._sums[0] = 0
        self._counts = np.concatenate([[0], counts[shared]]).astype(np.float32)

    def votes(self, clips: Indices) -> tuple[Floats, Floats]:
        place, own = self._place[clips], self._own[clips]
        counted = ((own >= 0) & (place > 0)).astype(np.float32)[:, None]
        return np.maximum(self._sums[place] - counted * self._labels[own], 0), self._counts[place, None] - counted


def _near_votes(model: Propagator, embedding: Floats, around: Indices) -> tuple[Floats, Floats]:
    """A neighbour weighs its squared similarity, so the nearest labelled clips count little when they are far."""
    similarity = np.einsum("ij,ikj->ik", embedding, model.embedding[around])
    weights = np.square(np.maximum(similarity, 0)) * (around >= 0)
    return weighted_sums(around, weights, model.labels), weights.sum(axis=1, keepdims=True)


def _judge(
    model: Propagator, logits: Floats, votes: Votes, embedding: Floats, own: Indices
) -> tuple[Floats, Mask, NDArray[np.uint8]]:
    examples = np.maximum(model.examples - (own >= 0)[:, None] * model.labels[own], 0)
    floors = model.rare.floors(embedding, own, len(model.examples))
    probabilities = np.maximum(votes.join(logits, examples, model.weights), floors)
    by_vote = np.maximum(votes.share(), floors)
    trained = examples >= _SVM_EXAMPLES
    # One example among three labelled clips is no reason to suggest its tag for clips that sound nothing like it.
    np.minimum(probabilities, _UNSUPPORTED, out=probabilities, where=~trained & (by_vote < THRESHOLD))
    probabilities[:, ~model.audible] = (model.examples / (len(model.labels) + 1))[~model.audible]
    suggested = (probabilities >= THRESHOLD) & model.audible
    by_svm = sigmoid(logits) * trained
    origins = np.where(np.minimum(by_vote, by_svm) >= THRESHOLD, 2, by_vote >= by_svm).astype(np.uint8)
    return probabilities, suggested, origins
