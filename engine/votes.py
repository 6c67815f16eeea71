"""The votes of a clip's labelled neighbours and of its artist's other clips, and how they are joined with the SVM.

The join is one logistic regression for all tags, trained on held-out outputs. It starts from the SVM's log-odds and
learns how far each vote should move them: the neighbours' by how rare the tag is, and everything apart for clips
whose artist has labelled clips and for strangers. With little to learn from, it stays near its prior weights.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from earmark.engine.arrays import Floats, Indices, logit, sigmoid
from earmark.engine.calibration import fit_correction

# The terms of `Votes.terms`: for strangers, then for clips of a known artist.
PRIOR_WEIGHTS = np.array([0, 0, 0.3, 0.05, 0, 0, 0.3, 0.05, 0.3], np.float32)
_PRIOR_PRECISION = np.array([30, 100, 30, 30, 10, 30, 30, 30, 10], np.float32)
# A tag with this many examples is half way from rare to common.
_HALF_RARE = 10


@dataclass(frozen=True)
class Votes:
    """For some clips: weighted sums of labels, (clips, tags), and the total weights, (clips, 1)."""

    near: Floats
    near_weight: Floats
    kin: Floats
    kin_weight: Floats

    def share(self) -> Floats:
        """The part of the neighbours, or of the artist's other clips if that is larger, that has each tag."""
        return np.asarray(np.maximum(self.near / (self.near_weight + 0.1), self.kin / (self.kin_weight + 1)))

    def terms(self, logits: Floats, examples: Floats) -> list[tuple[Floats, Floats]]:
        """Pairs of a factor for each clip and a (clips, tags) term. Their products are the regression's inputs."""
        chance = sigmoid(logits)
        near = logit((self.near + chance) / (self.near_weight + 1)) - logits
        kin = logit((self.kin + 2 * chance) / (self.kin_weight + 2)) - logits
        rare = near * (_HALF_RARE / (_HALF_RARE + examples))
        known = (self.kin_weight > 0).astype(np.float32)
        shared = [np.ones_like(logits), logits, rare, near - rare]
        return [(1 - known, term) for term in shared] + [(known, term) for term in [*shared, kin]]

    def join(self, logits: Floats, examples: Floats, weights: Floats) -> Floats:
        """The probabilities from the SVM's log-odds and the votes together."""
        joined = logits.copy()
        for weight, (factor, term) in zip(weights, self.terms(logits, examples), strict=True):
            joined += (weight * factor) * term
        return sigmoid(joined)


def weighted_sums(rows: Indices, weights: Floats, labels: Floats) -> Floats:
    """For each line of `rows`, the sum of those rows of `labels` times the weights. A row of -1 needs a weight of 0."""
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    matrix = scipy.sparse.csr_array((weights.ravel(), np.maximum(rows, 0).ravel(), starts), (len(rows), len(labels)))
    return np.asarray(matrix @ labels)


def fit_join(votes: Votes, logits: Floats, examples: Floats, labels: Floats) -> Floats:
    """The weights of the join. `examples` must not count a clip's own label."""
    # A tag that no other clip has says nothing about votes, and its only example would count against them.
    usable = np.flatnonzero(examples >= 0.5)
    design = np.stack([(factor * term).ravel()[usable] for factor, term in votes.terms(logits, examples)])
    return fit_correction(design, logits.ravel()[usable], labels.ravel()[usable], PRIOR_WEIGHTS, _PRIOR_PRECISION)
