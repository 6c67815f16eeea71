"""How a new or rare tag spreads from its first examples.

With a handful of examples there is nothing to train or calibrate on, and a vote among ten neighbours would drown
them. So each example hands its tag to the clips nearest to it, at a probability that earns a question. That
probability is a rule, not an estimate; it fades as examples come, and ends where the models can take over.
"""

from dataclasses import dataclass

import numpy as np

from earmark.engine.arrays import Floats, Indices, Mask, batches
from earmark.engine.neighbours import nearest

MOST_EXAMPLES = 4
_REACHED, _FARTHEST = 5, 15
_AT_EDGE, _AT_NEAREST = 0.22, 0.45


@dataclass(frozen=True)
class RareTags:
    """One entry for each example of each rare tag."""

    examples: Indices
    """Counted among the labelled clips."""
    tags: Indices
    vectors: Floats
    closest: Floats
    edge: Floats
    """The similarities of the nearest and of the last clip that the example reaches."""
    height: Floats

    @classmethod
    def find(cls, embedding: Floats, labelled: Mask, labels: Floats) -> "RareTags":
        positive = labels > 0.5
        counts = positive.sum(axis=0)
        examples, tags = np.nonzero(positive & (counts <= MOST_EXAMPLES))
        rows = np.flatnonzero(labelled)[examples]
        vectors = embedding[rows]
        around = nearest(vectors, embedding, _FARTHEST, filters=[(rows, np.arange(len(embedding)))]).rows
        similarity = np.where(around >= 0, np.einsum("ij,ikj->ik", vectors, embedding[around]), np.float32(1))
        # Reach on to the first clip that nobody has heard, if one is near, since that is where the tag is news.
        unheard = (around >= 0) & ~labelled[around] & (similarity > 0)
        last = np.maximum(min(_REACHED, max(len(embedding) // 4, 1)) - 1, unheard.argmax(axis=1))
        edge = similarity[np.arange(len(rows)), last] - np.float32(1e-5)
        height = ((_AT_NEAREST - _AT_EDGE) / counts[tags]).astype(np.float32)
        return cls(examples, tags, vectors, similarity[:, 0], edge, height)

    def floors(self, embedding: Floats, own: Indices, tag_count: int) -> Floats:
        """The least probability of each tag for these clips. `own` is each one's place among the labelled, or -1."""
        floors = np.zeros((len(embedding), tag_count), np.float32)
        for part in batches(len(self.tags), 1024):
            similarity = embedding @ self.vectors[part].T
            clip, entry = np.nonzero((similarity >= self.edge[part]) & (own[:, None] != self.examples[part]))
            found, entry = similarity[clip, entry], entry + part.start
            nearness = np.minimum((found - self.edge[entry]) / (self.closest[entry] - self.edge[entry]), 1)
            np.maximum.at(floors, (clip, self.tags[entry]), _AT_EDGE + self.height[entry] * nearness)
        return floors
