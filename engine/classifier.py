"""What the engine's taggers share as scikit-learn estimators: input checks, class labels and thresholds."""

from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from earmark.engine.arrays import Floats, Groups, Indices, as_labels, group_codes


class TagClassifier(ClassifierMixin, BaseEstimator):
    """`y` is a (clips, tags) matrix of 0 and 1 or of probabilities, or one class for each clip."""

    classes_: np.ndarray
    exclusive_: bool
    thresholds_: Floats

    def fit(self, X: ArrayLike, y: ArrayLike, groups: Groups | None = None) -> Self:
        """Train. `groups` names each clip's artist, so that what is held out inside is held out by artist."""
        features, given = validate_data(self, X, y, dtype=np.float32, multi_output=True)
        given = given.toarray() if scipy.sparse.issparse(given) else given
        self.exclusive_ = given.ndim == 1
        if self.exclusive_:
            check_classification_targets(given)
            self.classes_ = np.unique(given)
            given = given[:, None] == self.classes_
        else:
            self.classes_ = np.arange(given.shape[1])
        labels = as_labels(given, len(features))
        self.thresholds_ = self._fit(features, labels, group_codes(groups, len(features)))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The affinity of each tag, (clips, tags). Where each clip has one class, rows sum to 1."""
        check_is_fitted(self)
        affinities = self._affinities(validate_data(self, X, dtype=np.float32, reset=False))
        if self.exclusive_:
            affinities = affinities + np.float32(1e-9)
            affinities /= affinities.sum(axis=1, keepdims=True)
        return affinities

    def predict(self, X: ArrayLike) -> np.ndarray:
        """0 or 1 for each tag, by `thresholds_`; or the likeliest class."""
        affinities = self.predict_proba(X)
        if self.exclusive_:
            return np.asarray(self.classes_[affinities.argmax(axis=1)])
        return (affinities >= self.thresholds_).astype(np.int64)

    def _fit(self, features: Floats, labels: Floats, groups: Indices) -> Floats:
        """Train, and return a threshold for each tag."""
        raise NotImplementedError

    def _affinities(self, features: Floats) -> Floats:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.target_tags.multi_output = True
        return tags


def frequency_thresholds(affinities: Floats, labels: Floats) -> Floats:
    """For each tag, the affinity that as many training clips reach as have the tag (Ness, section 4)."""
    counts = np.rint(labels.sum(axis=0)).astype(np.intp)
    ranks = len(labels) - counts.clip(1, len(labels))
    found = np.array([np.partition(column, rank)[rank] for column, rank in zip(affinities.T, ranks, strict=True)])
    return np.select([counts == 0, counts == len(labels)], [np.inf, 0], found).astype(np.float32)
