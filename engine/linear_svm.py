"""One-versus-all linear SVMs with squared hinge loss: the problem that `LinearSVC` solves, for all tags at once.

Newton's method on the clips inside the margin (Keerthi and DeCoste 2005). What makes it fast is shared or reused:
every tag starts from one least-squares solution, gradients and steps are one matrix product for all tags, and a tag's
Hessian is only corrected for the clips that crossed the margin since the last step.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dpotrf, dtrtri

from earmark.engine.arrays import Floats, Indices, Mask, batches

_TOLERANCE = 1e-4
_MOST_STEPS = 100
_HESSIAN_CELLS = 16_000_000


class LinearSvms(NamedTuple):
    weights: Floats
    """(features, tags)."""
    intercepts: Floats
    left_out: Floats
    """Each clip's decision values had it been left out, supposing that no other clip then crossed the margin."""


def fit_linear_svms(features: Floats, positive: Mask, *, cost: float = 1.0) -> LinearSvms:
    """For each tag, minimise `|w|²/2 + b²/2 + cost * Σ max(0, 1 - y f(x))²`."""
    count, width = features.shape
    # Centring is a change of variables that keeps single precision accurate; `penalty` undoes it.
    mean = features.mean(axis=0)
    design = np.ones((count, width + 1), np.float32)
    np.subtract(features, mean, out=design[:, :width])
    original = np.eye(width + 1)
    original[width, :width] = -mean
    penalty = original.T @ original / (2 * cost)
    gram = (design.T @ design).astype(np.float64)
    size = max(1, min(_HESSIAN_CELLS // gram.size, _HESSIAN_CELLS // count))
    parts = [_solve(design, gram, penalty, positive[:, tags].T) for tags in batches(positive.shape[1], size)]
    solution = (original @ np.vstack([weights for weights, _ in parts]).T).astype(np.float32)
    return LinearSvms(solution[:width], solution[width], np.vstack([values for _, values in parts]).T.copy())


def _solve(design: Floats, gram: np.ndarray, penalty: np.ndarray, positive: Mask) -> tuple[np.ndarray, Floats]:
    """Minimise `w' penalty w + Σ max(0, slack)²` for each row of `positive`, where slack is `1 - y f(x)`."""
    signs = np.where(np.ascontiguousarray(positive), np.float32(1), np.float32(-1))
    weights = np.linalg.solve(gram + penalty, (signs @ design).T).T
    slack = 1 - signs * (weights.astype(np.float32) @ design.T)
    hessians = [_Hessian(design, gram, penalty) for _ in signs]
    solved, tags = np.empty_like(weights), np.arange(len(signs))
    for _ in range(_MOST_STEPS):
        inside = np.maximum(slack, 0)
        losses = np.einsum("ij,ij->i", inside, inside) + np.einsum("ij,ij->i", weights @ penalty, weights)
        inside *= signs
        descent = inside @ design - weights @ penalty
        steps = np.array(
            [hessians[tag].solve(row > 0, down) for tag, row, down in zip(tags, slack, descent, strict=True)]
        )
        changes = np.matmul(steps.astype(np.float32), design.T, out=inside)
        changes *= signs
        for weight, step, row, change in zip(weights, steps, slack, changes, strict=True):
            length = _line_search(row, change, weight @ penalty @ step, step @ penalty @ step)
            weight += length * step
            row -= np.float32(length) * change
        solved[tags] = weights
        # The Newton decrement is about how far the loss was above its least before this step.
        going = np.einsum("ij,ij->i", steps, descent) > _TOLERANCE * losses
        if not going.any():
            break
        if not going.all():
            tags, weights, signs, slack = tags[going], weights[going], signs[going], slack[going]
    values = solved.astype(np.float32) @ design.T
    for row, has, hessian in zip(values, positive, hessians, strict=True):
        rows, leverage = hessian.leverages()
        sign = np.where(has[rows], 1, -1)
        row[rows] = sign * (1 - np.maximum(1 - sign * row[rows], 0) / np.maximum(1 - leverage, 1e-3))
    return solved, values


class _Hessian:
    """The penalty plus the Gram matrix of the clips inside one tag's margin."""

    def __init__(self, design: Floats, gram: np.ndarray, penalty: np.ndarray) -> None:
        self._design, self._penalty = design, penalty
        self._gram, self._inside = gram, np.ones(len(design), bool)

    def solve(self, inside: Mask, descent: np.ndarray) -> np.ndarray:
        crossed = np.flatnonzero(inside != self._inside)
        if len(crossed) > np.count_nonzero(inside):
            self._gram = self._gram_of(np.flatnonzero(inside)).astype(np.float64)
        else:
            entered = inside[crossed]
            self._gram = self._gram + (self._gram_of(crossed[entered]) - self._gram_of(crossed[~entered]))
        self._inside = inside
        return np.asarray(scipy.linalg.cho_solve((self._factor(), True), descent, check_finite=False))

    def leverages(self) -> tuple[Indices, Floats]:
        """The clips inside the margin, and how much of its own decision value each one's label accounts for."""
        rows = np.flatnonzero(self._inside)
        inverse, _ = dtrtri(self._factor(), lower=True, overwrite_c=True)
        whitened = strmm(1, inverse, self._design.take(rows, axis=0).T, lower=True, overwrite_b=True)
        return rows, np.einsum("ij,ij->j", whitened, whitened)

    def _factor(self) -> np.ndarray:
        factor, failed = dpotrf((self._gram + self._penalty).T, lower=True, overwrite_a=True)
        if failed:
            # Rounding in the corrections has outgrown the penalty, which takes a very high cost.
            rows = self._design[self._inside].astype(np.float64)
            self._gram = rows.T @ rows
            factor = np.linalg.cholesky(self._gram + self._penalty)
        return np.asarray(factor)

    def _gram_of(self, rows: np.ndarray) -> Floats:
        chosen = self._design.take(rows, axis=0)
        return chosen.T @ chosen


def _line_search(slack: Floats, change: Floats, tilt: float, curve: float) -> float:
    """The best multiple of a step, by Newton's method on the piecewise quadratic loss along it."""
    length = 1.0
    for _ in range(8):
        left = slack - np.float32(length) * change
        moving = change * (left > 0)
        correction = (float(moving @ left) - tilt - length * curve) / (float(moving @ change) + curve + 1e-30)
        length = max(length + correction, length / 4)
        if abs(correction) < 0.05 * length:
            break
    return length
