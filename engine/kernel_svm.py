"""The least-squares SVM with a Gaussian kernel (Suykens and Vandewalle 1999), for all tags at once.

Its loss is the same for every tag, so one factorisation serves them all, and the outputs of models that never saw a
clip come from that factorisation with no further training.

An output is a departure from the mean label of the clips that its model was trained on. Adding that mean back would
make held-out outputs run against the labels: leaving out a positive lowers the mean.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.linalg.lapack import spotrf, spotri

from earmark.engine.arrays import Floats, Indices, batches, sample_rows, squared_distances

# A constant in the kernel acts as an intercept that is held out along with the rest.
_BIAS = 0.1
_BATCH = 2048


@dataclass(frozen=True)
class KernelSvm:
    support: Floats
    """Already multiplied by `scale`."""
    scale: float
    weights: Floats
    offset: Floats

    def decide(self, points: Floats) -> Floats:
        """Decision values, (points, tags)."""
        values = np.empty((len(points), self.weights.shape[1]), np.float32)
        for rows in batches(len(points), _BATCH):
            values[rows] = _kernel(points[rows] * self.scale, self.support) @ self.weights + self.offset
        return values


@dataclass(frozen=True)
class Folds:
    """Models that each left one fold of the training clips out."""

    fold_of: Indices
    models: list[KernelSvm]

    def decide(self, points: Floats) -> Floats:
        """For a point in place of each training clip, the decision of the model that did not see that clip."""
        values = np.empty((len(points), self.models[0].weights.shape[1]), np.float32)
        for fold, model in enumerate(self.models):
            rows = np.flatnonzero(self.fold_of == fold)
            values[rows] = model.decide(points[rows])
        return values


def fit_exact(
    points: Floats, labels: Floats, groups: Indices, *, gamma: float, ridge: float
) -> tuple[KernelSvm, Floats, Floats]:
    """The model; its outputs with each clip's group left out; and its outputs with only the clip itself left out."""
    support = points * gamma**0.5
    # The last column, all ones, shows how each held-out output moves when its model's labels are centred anew.
    targets = np.hstack([labels - labels.mean(axis=0), np.ones((len(labels), 1), np.float32)])
    system = _kernel(support, support)
    system += _BIAS
    system[np.diag_indices_from(system)] += ridge
    # The transpose of a symmetric matrix is the same matrix in LAPACK's order, which spares two copies.
    factor, _ = spotrf(system.T, lower=True, overwrite_a=True)
    weights = scipy.linalg.cho_solve((factor, True), targets, check_finite=False)
    inverse, _ = spotri(factor, lower=True, overwrite_c=True)
    by_clip = targets - weights / inverse.diagonal()[:, None]
    by_group = by_clip.copy()
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts = sizes.cumsum() - sizes
    for size in np.unique(sizes[sizes > 1]):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        left, right = rows[:, :, None], rows[:, None, :]
        blocks = inverse[np.maximum(left, right), np.minimum(left, right)]
        by_group[rows] = targets[rows] - np.linalg.solve(blocks, weights[rows])
    model = KernelSvm(support, gamma**0.5, weights[:, :-1], _BIAS * weights[:, :-1].sum(axis=0))
    return model, _recentred(by_group, targets, groups), _recentred(by_clip, targets, np.arange(len(groups)))


def _recentred(outputs: Floats, targets: Floats, groups: Indices) -> Floats:
    sums = np.zeros((groups.max() + 1, targets.shape[1]), np.float32)
    np.add.at(sums, groups, targets)
    others = np.maximum(len(groups) - sums[groups, -1:], 1)
    return np.asarray(outputs[:, :-1] + outputs[:, -1:] * sums[groups, :-1] / others)


def fit_landmarks(
    points: Floats, labels: Floats, fold_of: Indices, *, gamma: float, ridge: float, landmarks: int
) -> tuple[KernelSvm, Folds]:
    """Nystroem's approximation, whose time is linear in the clips and whose memory does not depend on them."""
    scale = gamma**0.5
    support = points[sample_rows(len(points), landmarks)] * scale
    among = _kernel(support, support)
    # Centred columns keep the sums of products accurate in single precision.
    centre = among.mean(axis=0)
    size, rate = len(support), labels.mean(axis=0)
    grams, moments = [], []
    for fold in range(fold_of.max() + 1):
        members = np.flatnonzero(fold_of == fold)
        gram, moment = np.zeros((size + 1, size + 1)), np.zeros((size + 1, labels.shape[1]))
        for part in batches(len(members), 2 * _BATCH):
            rows = members[part]
            design = np.ones((len(rows), size + 1), np.float32)
            np.subtract(_kernel(points[rows] * scale, support), centre, out=design[:, :size])
            gram += design.T @ design
            moment += design.T @ (labels[rows] - rate)
        grams.append(gram)
        moments.append(moment)
    whole_gram, whole_moment = sum(grams[1:], grams[0].copy()), sum(moments[1:], moments[0].copy())
    # The jitter outweighs rounding, which grows with the sums, so the system is positive definite even with duplicates.
    jitter = 1e-3 * ridge + 1e-7 * np.trace(whole_gram[:size, :size])
    penalty = scipy.linalg.block_diag(ridge * among + jitter * np.eye(size), ridge / _BIAS)

    def solve(gram: np.ndarray, moment: np.ndarray) -> KernelSvm:
        moment = moment - np.outer(gram[size], moment[size] / max(gram[size, size], 1))
        factor = scipy.linalg.cho_factor((gram + penalty).T, lower=True, overwrite_a=True, check_finite=False)
        solution = scipy.linalg.cho_solve(factor, moment, check_finite=False).astype(np.float32)
        return KernelSvm(support, scale, solution[:size], solution[size] - centre @ solution[:size])

    others = [solve(whole_gram - gram, whole_moment - moment) for gram, moment in zip(grams, moments, strict=True)]
    return solve(whole_gram, whole_moment), Folds(fold_of, others)


def _kernel(rows: Floats, columns: Floats) -> Floats:
    values = squared_distances(rows, columns)
    # Beyond this the kernel is as good as zero, and its squares would be denormal numbers, which are slow.
    np.minimum(values, 30, out=values)
    return np.exp(np.negative(values, out=values), out=values)
