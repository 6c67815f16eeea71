"""The default tagger as a scikit-learn estimator. The model itself is in `stack`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils.validation import check_is_fitted

from earmark.engine.archive import read_archive, write_archive
from earmark.engine.arrays import Floats, Indices, batches, sigmoid
from earmark.engine.classifier import TagClassifier, frequency_thresholds
from earmark.engine.similarity import Space
from earmark.engine.stack import Settings, Stack, fit_stack


@dataclass(frozen=True)
class _Saved:
    settings: Settings
    blocks: tuple[int, ...]
    space: Space
    stack: Stack
    thresholds: Floats
    classes: np.ndarray
    exclusive: bool


class Tagger(TagClassifier):
    """A stacked kernel SVM with calibrated probabilities. It needs no scaling and no tuning.

    `blocks` gives the widths of feature sets that stand side by side in `X` and should weigh alike. The other
    parameters are those of `stack.Settings`. After `fit`, `held_out_` has each training clip's probabilities from
    stages that were trained without that clip's group.
    """

    def __init__(
        self,
        *,
        blocks: Sequence[int] | None = None,
        gamma: float = Settings.gamma,
        ridge: float = Settings.ridge,
        exact_clips: int = Settings.exact_clips,
        landmarks: int = Settings.landmarks,
    ) -> None:
        self.blocks = blocks
        self.gamma = gamma
        self.ridge = ridge
        self.exact_clips = exact_clips
        self.landmarks = landmarks

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all that prediction needs, as plain arrays."""
        check_is_fitted(self)
        classes = np.array(self.classes_.tolist())
        blocks = () if self.blocks is None else tuple(self.blocks)
        write_archive(
            path, _Saved(self._settings(), blocks, self.space_, self.stack_, self.thresholds_, classes, self.exclusive_)
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        saved = read_archive(path, _Saved)
        tagger = cls(blocks=saved.blocks or None, **vars(saved.settings))
        tagger.space_, tagger.stack_, tagger.thresholds_ = saved.space, saved.stack, saved.thresholds
        tagger.classes_, tagger.exclusive_ = saved.classes, saved.exclusive
        tagger.n_features_in_ = len(saved.space.knots)
        return tagger

    def _settings(self) -> Settings:
        if min(self.gamma, self.ridge, self.landmarks) <= 0:
            raise ValueError("gamma, ridge and landmarks must be positive.")
        return Settings(float(self.gamma), float(self.ridge), self.exact_clips, self.landmarks)

    def _fit(self, features: Floats, labels: Floats, groups: Indices) -> Floats:
        self.n_features_in_ = features.shape[1]
        self.space_ = Space.fit(features, self.blocks)
        self.stack_, logits, _ = fit_stack(self.space_.transform(features), labels, groups, self._settings())
        self.held_out_ = sigmoid(logits)
        return frequency_thresholds(self.held_out_, labels)

    def _affinities(self, features: Floats) -> Floats:
        parts = (self.space_.transform(features[rows]) for rows in batches(len(features), 8192))
        return np.concatenate([sigmoid(self.stack_.logits(points)) for points in parts])
