"""Sordo's propagation as a scikit-learn estimator. The method itself is in `sordo`."""

from collections.abc import Sequence

import numpy as np

from earmark.engine import sordo
from earmark.engine.arrays import Floats, Indices
from earmark.engine.classifier import TagClassifier
from earmark.engine.neighbours import nearest
from earmark.engine.similarity import EMBEDDING_SIZE, Space, embedding_of, hybrid


class SordoTagger(TagClassifier):
    """The vote of `k` similar clips. `predict_proba` gives new clips' tag frequencies, and `predict` the 20% rule.

    Rows of `y` without a tag are clips that are not annotated. After `fit`, `proposals_` has the weights proposed
    for the collection's own clips: by one vote, or with `schedule=True` by the density schedule. Those neighbours
    leave out the clip's own group, if `groups` are given, and `tag_weight` mixes shared tags into their similarity.
    `audible` has a boolean for each tag.
    """

    def __init__(
        self,
        *,
        k: int = 10,
        threshold: float = sordo.THRESHOLD,
        schedule: bool = False,
        tag_weight: float = 0.0,
        audible: Sequence[bool] | None = None,
        blocks: Sequence[int] | None = None,
    ) -> None:
        self.k = k
        self.threshold = threshold
        self.schedule = schedule
        self.tag_weight = tag_weight
        self.audible = audible
        self.blocks = blocks

    def _fit(self, features: Floats, labels: Floats, groups: Indices) -> Floats:
        if self.k < 1 or not 0 < self.threshold <= 1:
            raise ValueError("k must be at least 1, and threshold above 0 and at most 1.")
        self.space_ = Space.fit(features, self.blocks)
        self.embedding_ = self._embed(features)
        self.labels_ = labels >= 0.5
        if self.audible is not None:
            self.labels_ &= np.asarray(self.audible, dtype=bool)
        vectors = hybrid(self.embedding_, labels, self.tag_weight) if self.tag_weight else self.embedding_
        self.neighbours_ = sordo.similar_clips(vectors, self.k, artists=groups)
        if self.schedule:
            self.proposals_ = sordo.density_schedule(self.neighbours_, self.labels_, threshold=self.threshold).weights
        else:
            self.proposals_ = sordo.propose(self.neighbours_, self.labels_, threshold=self.threshold)
        return np.full(labels.shape[1], self.threshold, np.float32)

    def _affinities(self, features: Floats) -> Floats:
        return sordo.frequencies(nearest(self._embed(features), self.embedding_, self.k).rows, self.labels_)

    def _embed(self, features: Floats) -> Floats:
        return embedding_of(self.space_.transform(features, EMBEDDING_SIZE))
