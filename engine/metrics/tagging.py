"""The measures of Ness et al. (2009), section 4, with mean average precision and calibration error.

All arrays are (clips, tags). A mean over tags leaves out tags that no clip has, and one over clips leaves out clips
that have no tag.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Floats, Mask

Scope = Literal["tag", "clip", "global"]
Values = NDArray[np.float64]


class Retrieval(NamedTuple):
    accuracy: float
    precision: float
    recall: float
    f: float


def top_share(affinities: Floats, shares: Values) -> Mask:
    """Ness's thresholds: each tag goes to its best clips, in the share that it had among the training clips."""
    chosen = np.zeros(affinities.shape, bool)
    counts = np.rint(shares * len(affinities)).astype(np.intp)
    for tag in np.flatnonzero(counts):
        column, count = affinities[:, tag].copy(), counts[tag]
        reaching = np.flatnonzero(column >= np.partition(column, -count)[-count])
        chosen[reaching[np.argsort(-column[reaching], kind="stable")[:count]], tag] = True
    return chosen


def most_common(training: Mask) -> Mask:
    """The baseline's tags for any clip: the commonest, as many as a training clip has on average."""
    count = max(1, round(training.sum() / max(len(training), 1)))
    return np.asarray(np.argsort(np.argsort(-training.sum(axis=0), kind="stable")) < count)


def retrieval(truth: Mask, predicted: Mask, scope: Scope) -> Retrieval:
    """Accuracy, precision, recall and F of each tag or clip, averaged; or of the whole matrix."""
    truth, predicted = _columns(truth, scope), _columns(predicted, scope)
    present = truth.any(axis=0)
    accuracy = mean((truth == predicted).mean(axis=0)) if truth.size else float("nan")
    return Retrieval(accuracy, *(mean(values[present]) for values in precision_recall_f(truth, predicted)))


def precision_recall_f(truth: Mask, predicted: Mask) -> tuple[Values, Values, Values]:
    """Of each column."""
    hits, wanted, given = (truth & predicted).sum(axis=0), truth.sum(axis=0), predicted.sum(axis=0)
    return hits / np.maximum(given, 1), hits / np.maximum(wanted, 1), 2 * hits / np.maximum(wanted + given, 1)


def roc_auc(truth: Mask, affinities: Floats, scope: Scope = "tag") -> float:
    return mean(roc_aucs(_columns(truth, scope), _columns(affinities, scope)))


def roc_aucs(truth: Mask, affinities: Floats) -> Values:
    """Each column's chance that a positive outranks a negative, ties counting half. NaN without one of each."""
    result = np.full(truth.shape[1], np.nan)
    for column in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        positives, every = _ordered(truth[:, column], affinities[:, column])
        count = len(positives)
        beaten = (every.searchsorted(positives).sum() + every.searchsorted(positives, "right").sum()) / 2
        result[column] = (beaten - count**2 / 2) / (count * (len(every) - count))
    return result


def average_precisions(truth: Mask, affinities: Floats) -> Values:
    """Each column's mean precision at its positives. Tied clips are all retrieved at once. NaN without a positive."""
    result = np.full(truth.shape[1], np.nan)
    for tag in np.flatnonzero(truth.any(axis=0)):
        positives, every = _ordered(truth[:, tag], affinities[:, tag])
        hits = len(positives) - np.searchsorted(positives, positives)
        result[tag] = np.mean(hits / (len(every) - np.searchsorted(every, positives)))
    return result


def calibration_error(truth: Mask, probabilities: Floats, bins: int = 10) -> float:
    """The expected gap between probability and frequency, over all pairs, in bins of equal width."""
    said, found, counts = reliability(truth, probabilities, bins)
    return float(np.abs(said - found) @ counts / counts.sum()) if counts.size else float("nan")


def reliability(truth: Mask, probabilities: Floats, bins: int = 10) -> tuple[Values, Values, NDArray[np.intp]]:
    """For each bin that is not empty: the mean probability, the share that was true, and the number of pairs."""
    place = np.minimum((probabilities.ravel() * bins).astype(np.intp), bins - 1)
    counts = np.bincount(place)
    said, found = (np.bincount(place, values.ravel())[counts > 0] for values in (probabilities, truth))
    counts = counts[counts > 0]
    return said / counts, found / counts, counts


def mean(values: Values) -> float:
    """The mean of the values that are defined."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else float("nan")


def _ordered(truth: Mask, affinities: Floats) -> tuple[Floats, Floats]:
    """The positives' affinities and all, ascending. Looking up the few in the many is quicker than ranking all."""
    return np.sort(affinities[truth]), np.sort(affinities)


def _columns(matrix: np.ndarray, scope: Scope) -> np.ndarray:
    """The matrix with a column for each thing that is scored."""
    return matrix.reshape(-1, 1) if scope == "global" else matrix.T if scope == "clip" else matrix
