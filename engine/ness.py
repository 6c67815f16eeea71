"""The tagger of Ness, Theocharis, Tzanetakis and Martins (2009), section 3.2.

Features are scaled to the range 0 to 1. One linear SVM for each tag, with Platt's sigmoid, gives the tag affinity
vector (the "audio SVM"). The same again on that vector gives the stacked one (the "affinity SVM"). As in the paper,
the second stage trains on the first stage's outputs for its own training clips. Two things differ from libSVM, for
speed: the loss is the squared hinge, and the sigmoid is fitted on leave-one-out values where libSVM cross-validates.
"""

from dataclasses import dataclass

from sklearn.preprocessing import MinMaxScaler

from earmark.engine.arrays import Floats, Indices, sigmoid
from earmark.engine.calibration import Sigmoids, fit_platt
from earmark.engine.classifier import TagClassifier, frequency_thresholds
from earmark.engine.linear_svm import fit_linear_svms


@dataclass(frozen=True)
class Stage:
    weights: Floats
    intercepts: Floats
    sigmoids: Sigmoids

    @classmethod
    def fit(cls, features: Floats, labels: Floats, cost: float) -> "Stage":
        positive = labels >= 0.5
        svms = fit_linear_svms(features, positive, cost=cost)
        # A tag that all clips have, or none, has nothing to separate.
        varies = positive.any(axis=0) & ~positive.all(axis=0)
        return cls(svms.weights * varies, svms.intercepts * varies, fit_platt(svms.left_out * varies, labels))

    def affinities(self, features: Floats) -> Floats:
        return sigmoid(self.sigmoids.logits(features @ self.weights + self.intercepts))


class NessTagger(TagClassifier):
    """The affinity SVM, or with `stacked=False` the audio SVM alone. `C` is the SVMs' cost. `groups` is not used."""

    def __init__(self, *, stacked: bool = True, C: float = 1.0) -> None:
        self.stacked = stacked
        self.C = C

    def _fit(self, features: Floats, labels: Floats, groups: Indices) -> Floats:
        if self.C <= 0:
            raise ValueError("C must be positive.")
        self.scaler_ = MinMaxScaler().fit(features)
        self.stages_ = []
        features = self.scaler_.transform(features)
        for _ in range(2 if self.stacked else 1):
            self.stages_.append(Stage.fit(features, labels, self.C))
            features = self.stages_[-1].affinities(features)
        return frequency_thresholds(features, labels)

    def _affinities(self, features: Floats) -> Floats:
        features = self.scaler_.transform(features)
        for stage in self.stages_:
            features = stage.affinities(features)
        return features
