"""The default model: Ness's two stages, each a least-squares SVM with a Gaussian kernel, then calibration.

The first stage hears the audio. The second sees only the first stage's outputs for all tags, and so lets a rare tag
borrow from related common ones. It trains on outputs for artists that the first stage had not seen, which is how they
will look for new music; the sigmoids train on held-out outputs of both. One setting serves every collection.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Floats, Indices, batches
from earmark.engine.calibration import Sigmoids, fit_shared
from earmark.engine.kernel_svm import KernelSvm, fit_exact, fit_landmarks

_FIRST_SHARE = 0.4
_SECOND_GAMMA, _SECOND_RIDGE, _SECOND_LANDMARKS = 0.5, 10.0, 256


@dataclass(frozen=True)
class Settings:
    gamma: float = 1.5
    """The first kernel's sharpness, where the mean squared distance between clips is 1."""
    ridge: float = 2.5
    exact_clips: int = 5000
    """Above this many training clips, the first stage is approximated."""
    landmarks: int = 1536


@dataclass(frozen=True)
class Stack:
    first: KernelSvm
    affinity_scale: Floats
    second: KernelSvm
    sigmoids: Sigmoids

    def logits(self, points: Floats) -> Floats:
        """The log-odds of each tag for points of the `Space` that the model was trained in."""
        affinities = self.first.decide(points)
        return self.sigmoids.logits(_FIRST_SHARE * affinities + self.second.decide(affinities * self.affinity_scale))


class Fitted(NamedTuple):
    stack: Stack
    by_group: Floats
    """Log-odds for each training clip, from stages trained without its group."""
    by_clip: Floats
    """The same where the first stage lacked only the clip itself. Approximated models give `by_group` again."""


def fit_stack(points: Floats, labels: Floats, groups: Indices, settings: Settings) -> Fitted:
    groups = _usable(groups)
    rate = labels.mean(axis=0, dtype=np.float64).astype(np.float32)
    by_clip: Floats | None = None
    if len(points) <= settings.exact_clips:
        first, by_group, by_clip = fit_exact(points, labels, groups, gamma=settings.gamma, ridge=settings.ridge)
    else:
        first, folds = fit_landmarks(
            points,
            labels,
            deal_folds(groups, 5),
            gamma=settings.gamma,
            ridge=settings.ridge,
            landmarks=settings.landmarks,
        )
        by_group = folds.decide(points)

    # Each tag counts by how well it can be predicted, not by how common it is.
    scale = (1 / (np.sqrt(rate * (1 - rate)) + 0.02)).astype(np.float32, copy=False)
    scale /= np.sqrt(2 * (np.einsum("ij,ij->j", by_group, by_group) / len(points)) @ scale**2 + 0.01)
    second, folds = fit_landmarks(
        by_group * scale,
        labels,
        deal_folds(groups, 10),
        gamma=_SECOND_GAMMA,
        ridge=_SECOND_RIDGE,
        landmarks=_SECOND_LANDMARKS,
    )
    held_out = [by_group] if by_clip is None else [by_group, by_clip]
    for scores in held_out:
        stacked = folds.decide(scores * scale)
        scores *= _FIRST_SHARE
        scores += stacked
    sigmoids = fit_shared(by_group, labels)
    for scores, rows in product(held_out, batches(len(points), 8192)):
        scores[rows] = sigmoids.logits(scores[rows])
    return Fitted(Stack(first, scale, second, sigmoids), held_out[0], held_out[-1])


def deal_folds(groups: Indices, count: int) -> Indices:
    """A fold for each clip. Groups stay whole, and are dealt largest first so that folds come out about even."""
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    fold = np.empty(len(sizes), np.intp)
    fold[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = np.arange(len(sizes)) % count
    return fold[groups]


def _usable(groups: Indices) -> Indices:
    """Codes from 0. A group that holds over a third of the clips is dissolved: too little is left without it."""
    sizes = np.bincount(groups)
    alone = sizes[groups] > len(groups) / 3
    return np.unique(np.where(alone, len(sizes) + np.arange(len(groups)), groups), return_inverse=True)[1]
