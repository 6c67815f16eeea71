"""Platt's sigmoid (1999) from decision values to probabilities, fitted for all tags at once."""

from dataclasses import dataclass

import numpy as np

from earmark.engine.arrays import Floats, batches, logit, sample_rows, sigmoid

_FITTED_CLIPS, _FITTED_PAIRS = 30_000, 500_000
_KNEE, _CORRECTION_PRECISION = -1.0, 10.0
# What a tag's slope, in log-odds for one standard deviation of its scores, is believed to be before any data.
_USUAL_SLOPE = 1.0
_SLOPE_PRECISION = 8.0
_LEAST_SLOPE = 0.05
# Before any data a tag is believed to fit one clip in ten, as firmly as if this many clips had shown it.
_USUAL_RATE, _RATE_CLIPS = 0.1, 4.0


@dataclass(frozen=True)
class Sigmoids:
    slope: Floats
    intercept: Floats
    knee: float = 0.0
    bend: float = 0.0
    """How much steeper the log-odds rise above the knee: mostly less, as even the clearest clips often lack a tag."""

    def logits(self, scores: Floats) -> Floats:
        logits: Floats = scores * self.slope + self.intercept
        if self.bend:
            logits += self.bend * np.maximum(logits - self.knee, 0)
        return logits


def fit_platt(scores: Floats, labels: Floats) -> Sigmoids:
    """Platt's own method: each tag alone, with targets drawn in from 0 and 1 by the number of examples."""
    positives = labels.sum(axis=0)
    high, low = (positives + 1) / (positives + 2), 1 / (len(labels) - positives + 2)
    targets = (low + labels * (high - low)).astype(np.float32, copy=False)
    mean, deviation = scores.mean(axis=0), scores.std(axis=0) + 1e-6
    slope, intercept = _newton((scores - mean) / deviation, targets, np.zeros_like(mean), precision=1e-3, rate_clips=0)
    return Sigmoids(slope / deviation, intercept - slope * mean / deviation)


def fit_shared(scores: Floats, labels: Floats) -> Sigmoids:
    """Tags borrow their slope from each other, so one with few examples is calibrated too. Slopes stay positive."""
    if len(scores) > _FITTED_CLIPS:
        rows = sample_rows(len(scores), _FITTED_CLIPS)
        scores, labels = scores[rows], labels[rows]
    # The floor keeps the scores of a handful of clips, which barely differ, from being blown up.
    deviation = np.sqrt(scores.var(axis=0) + (labels.var(axis=0) + 0.01) * (0.1 / len(labels))).astype(np.float32)
    mean = scores.mean(axis=0)
    standard = (scores - mean) / deviation
    usual = np.full_like(mean, _USUAL_SLOPE)
    slope, intercept = _newton(standard, labels, usual, precision=_SLOPE_PRECISION, rate_clips=_RATE_CLIPS, share=True)
    # One more fit, common to all tags, takes up what their priors held back and what a sigmoid's shape cannot follow.
    rows = sample_rows(len(scores), max(_FITTED_PAIRS // len(slope), 50))
    logits = (standard[rows] * slope + intercept).ravel()
    design = np.stack([np.ones_like(logits), logits, np.maximum(logits - _KNEE, 0)])
    none, firmness = np.zeros(3, np.float32), np.full(3, _CORRECTION_PRECISION, np.float32)
    shift, stretch, bend = fit_correction(design, logits, labels[rows].ravel(), none, firmness).tolist()
    stretch = max(1 + stretch, 0.5)
    slope, intercept = stretch * slope, stretch * intercept + shift
    return Sigmoids(
        slope / deviation, intercept - slope * mean / deviation, stretch * _KNEE + shift, max(bend / stretch, -0.7)
    )


def fit_correction(design: Floats, logits: Floats, targets: Floats, prior: Floats, precision: Floats) -> Floats:
    """Logistic regression by Newton's method: weights, near `prior`, for rows of `design` to add to given log-odds."""
    weights = prior.copy()
    for _ in range(12):
        chance = sigmoid(logits + weights @ design)
        gradient = design @ (chance - targets) + precision * (weights - prior)
        step = np.linalg.solve((design * (chance * (1 - chance))) @ design.T + np.diag(precision), gradient)
        size = np.abs(step).max()
        weights -= step / max(1, 2 * size)
        if size < 5e-3:
            break
    return weights


def _newton(
    scores: Floats, targets: Floats, usual: Floats, *, precision: float, rate_clips: float, share: bool = False
) -> tuple[Floats, Floats]:
    """Slopes and intercepts. With `share`, the slope that all are drawn toward is itself learnt."""
    target_sum, target_moment = targets.sum(axis=0, dtype=np.float64), np.einsum("ij,ij->j", targets, scores)
    slope = usual.copy()
    intercept = logit(((target_sum + 0.5) / (len(targets) + 1)).astype(np.float32))
    intercept -= slope / 3
    active = np.arange(len(slope))
    for _ in range(40):
        sums = np.zeros((5, len(active)))
        for rows in batches(len(scores), max(16, 65_536 // len(active))):
            score = scores[rows] if len(active) == len(slope) else scores[rows, active]
            chance = sigmoid(score * slope[active] + intercept[active])
            spread = chance * (1 - chance)
            weighted = spread * score
            ones = np.ones(len(score), np.float32)
            sums += [ones @ part for part in (chance, chance * score, spread, weighted, weighted * score)]
        prior = sigmoid(intercept[active])
        pull = sums[0] - target_sum[active] + rate_clips * (prior - _USUAL_RATE)
        tilt = sums[1] - target_moment[active] + precision * (slope - usual)[active]
        flat, cross, steep = sums[2] + rate_clips * prior * (1 - prior) + 1e-6, sums[3], sums[4] + precision
        slope_step = (tilt - cross / flat * pull) / np.maximum(steep - cross**2 / flat, 1e-6)
        slope_step = slope_step.clip(-0.5 - 0.3 * np.abs(slope[active]), 0.5 + 0.3 * np.abs(slope[active]))
        if share:
            slope_step = np.minimum(slope_step, slope[active] - _LEAST_SLOPE)
        intercept_step = ((pull - cross * slope_step) / flat).clip(-2, 2)
        slope[active] -= slope_step
        intercept[active] -= intercept_step
        moving = np.maximum(np.abs(slope_step), np.abs(intercept_step)) > 5e-3
        if share and len(active) == len(slope):
            informed = 1 - precision / steep
            usual = np.full_like(usual, (informed @ slope + _USUAL_SLOPE) / (informed.sum() + 1))
            if moving.mean() > 0.5:
                continue
        if not (active := active[moving]).size:
            break
    return slope, intercept
