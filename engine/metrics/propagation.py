"""The measures of Sordo (2007), chapter 4.

`truth` is a boolean (clips, tags). `weights` has the weight of each proposed tag, and 0 for the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from earmark.engine.arrays import Floats, Indices, Mask
from earmark.engine.metrics.tagging import Values, mean, precision_recall_f


class Proposals(NamedTuple):
    precision: float
    recall: float
    f2: float
    spearman: float


def score_proposals(truth: Mask, weights: Floats) -> Proposals:
    """Means over clips, and F2 from the two means. A clip that got no proposal scores 0."""
    precision, recall = (mean(values) for values in precision_recall_f(truth.T, weights.T > 0)[:2])
    return Proposals(precision, recall, f_measure(precision, recall), mean(spearman(truth, weights)))


def f_measure(precision: float, recall: float, alpha: float = 2) -> float:
    """Equation 4.2. Its alpha is the square of the usual beta."""
    return (1 + alpha) * precision * recall / (alpha * precision + recall) if precision or recall else 0.0


def spearman(truth: Mask, weights: Floats) -> Values:
    """Equation 4.3 for each clip, over its true and its proposed tags. True tags weigh 1; ties share a rank."""
    involved = truth | (weights > 0)
    count = involved.sum(axis=1)
    # A clip involves few tags. Those are packed to the left, and the padding ranks last on both sides.
    places = np.arange(count.max(initial=1)) < count[:, None]
    packed = np.ones((2, *places.shape))
    packed[:, places] = -1.0 * weights[involved], -1.0 * truth[involved]
    ours, theirs = rankdata(packed, axis=2)
    rho = 1 - 6 * np.square(ours - theirs).sum(axis=1) / np.maximum(count * (count**2 - 1), 1)
    return np.where(weights.any(axis=1), rho, 0)


def coverage(truth: Mask, weights: Floats, least_recall: float) -> float:
    """Table 4.3: the share of clips whose recall is above `least_recall`."""
    return mean((precision_recall_f(truth.T, weights.T > 0)[1] > least_recall + 1e-9).astype(np.float64))


def best_labels(weights: Floats) -> Indices:
    """Each clip's heaviest proposal, or -1 if it has none."""
    return np.where(weights.any(axis=1), weights.argmax(axis=1), -1)


def precision_at_1(classes: Indices, weights: Floats) -> Values:
    """Equation 4.4 for each clip, given its one true class."""
    return np.asarray(best_labels(weights) == classes, dtype=np.float64)


def weighted_precision_at_1(classes: Indices, weights: Floats) -> Values:
    """Equation 4.5 for each clip."""
    return np.asarray(weights[np.arange(len(classes)), classes] / np.maximum(weights.sum(axis=1, dtype=float), 1e-12))


def confusion(classes: Indices, weights: Floats) -> Indices:
    """Table 4.5: a row for each true class, a column for each best proposal, and a last column for none."""
    size = weights.shape[1]
    cells = classes * (size + 1) + best_labels(weights) % (size + 1)
    return np.bincount(cells, minlength=size * (size + 1)).reshape(size, size + 1)


def nn_precision(annotated: Mask, frequencies: Floats) -> Values:
    """Equation 4.6 for each tag: its mean frequency among the neighbours of the clips that have it."""
    counts = annotated.sum(axis=0)
    return np.where(
        counts > 0, np.sum(frequencies, axis=0, where=annotated, dtype=float) / np.maximum(counts, 1), np.nan
    )
