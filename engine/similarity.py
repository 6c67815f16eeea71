"""The space in which clips are compared, whatever their features are.

Each feature is mapped to its normal quantile, so that units and outliers do not matter. Correlated features are then
partly whitened, so that a hundred measures of loudness do not outvote one of rhythm. No label is used.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from earmark.engine.arrays import Floats, as_features, batches, sample_rows

EMBEDDING_SIZE = 64
_KNOTS = 33
_FITTED_CLIPS = 10_000
# Directions whose variance is below about this are mostly noise, and whitening leaves them alone.
_NOISE_VARIANCE = 3.0
_SPANNED_SHARE = 0.75
# Feature sets that are at least this wide weigh the same; a narrower one weighs less in proportion.
_FULL_BLOCK = 64


@dataclass(frozen=True)
class Space:
    """A fitted map from features to points whose mean squared distance is 1, strongest direction first."""

    knots: Floats
    scores: Floats
    rotation: Floats

    @classmethod
    def fit(cls, features: Floats, blocks: Sequence[int] | None = None) -> "Space":
        """`blocks` gives the widths of feature sets that stand side by side and should weigh alike."""
        width = features.shape[1]
        widths = np.array([width] if blocks is None else blocks)
        if widths.sum() != width or widths.min() < 1:
            raise ValueError(f"Blocks of {widths.tolist()} columns do not make up {width} features.")
        sample = features[sample_rows(len(features), _FITTED_CLIPS)]
        knots, scores = _normal_quantiles(sample)
        normal = _interpolate(sample, knots, scores)
        share = np.minimum(widths, _FULL_BLOCK)
        weight = np.repeat(np.sqrt(share / share.sum() * width / widths), widths).astype(np.float32)
        mean, scale = normal.mean(axis=0), weight / np.maximum(normal.std(axis=0), 0.3)
        normal = (normal - mean) * scale
        variances, directions = np.linalg.eigh(normal.T @ normal / len(normal))
        variances = np.maximum(variances[::-1], 0)
        # Few clips span only some directions. Stretching the rest most would put each new clip far from all of them.
        spanned = int(_SPANNED_SHARE * (len(normal) - 1))
        shrink = (np.maximum(variances, variances[spanned] if spanned < width else 0) + _NOISE_VARIANCE) ** -0.25
        shrink /= np.sqrt(2 * max(variances @ shrink**2, 1e-6))
        return cls(knots, (scores - mean[:, None]) * scale[:, None], np.ascontiguousarray(directions[:, ::-1] * shrink))

    def transform(self, features: Floats, size: int | None = None) -> Floats:
        """Points, or only their first `size` coordinates."""
        if features.shape[1] != len(self.knots):
            raise ValueError(f"Expected {len(self.knots)} features a clip, not {features.shape[1]}.")
        rotation = self.rotation[:, :size]
        points = np.empty((len(features), rotation.shape[1]), np.float32)
        for rows in batches(len(features), 4096):
            points[rows] = _interpolate(features[rows], self.knots, self.scores) @ rotation
        return points


def embed(features: ArrayLike, blocks: Sequence[int] | None = None) -> Floats:
    """A unit vector of at most 64 numbers for each clip. The inner product of two is their similarity."""
    checked = as_features(features)
    return embedding_of(Space.fit(checked, blocks).transform(checked, EMBEDDING_SIZE))


def embedding_of(points: Floats) -> Floats:
    """The embedding of points of a `Space`."""
    return _unit(points[:, :EMBEDDING_SIZE])


def hybrid(embedding: Floats, labels: Floats, tag_weight: float = 0.25) -> Floats:
    """Vectors whose inner product mixes audio similarity with the cosine of two clips' tags (Sordo, chapter 1).

    Rare tags say more than common ones, so tags are weighted by inverse frequency. A clip with no tag gets the
    mean tags of the collection, and so is compared by its audio.
    """
    if not 0 <= tag_weight <= 1:
        raise ValueError("The weight of tags must lie between 0 and 1.")
    tagged = labels.any(axis=1)
    tags = _unit(labels * np.log1p(tagged.sum() / np.maximum(labels.sum(axis=0), 1)).astype(np.float32))
    if tagged.any():
        tags[~tagged] = tags[tagged].mean(axis=0)
    return np.hstack([(1 - tag_weight) ** 0.5 * embedding, tag_weight**0.5 * tags], dtype=np.float32)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def _normal_quantiles(sample: Floats) -> tuple[Floats, Floats]:
    """For each feature, some of its values and the normal scores of their ranks. Ties share their middle rank."""
    count = len(sample)
    ordered = np.sort(np.ascontiguousarray(sample.T), axis=1)
    # Knots crowd toward the tails, where the normal quantile is steepest.
    knots = ordered[:, np.rint((1 - np.cos(np.linspace(0, np.pi, _KNOTS))) / 2 * (count - 1)).astype(np.intp)]
    ranks = [
        np.searchsorted(all_, at) + np.searchsorted(all_, at, "right") for all_, at in zip(ordered, knots, strict=True)
    ]
    return knots, ndtri((np.array(ranks) + 1) / (2 * count + 2)).astype(np.float32)


def _interpolate(features: Floats, knots: Floats, scores: Floats) -> Floats:
    columns = np.array(features.T, order="C")
    for column, at, score in zip(columns, knots, scores, strict=True):
        column[:] = np.interp(column, at, score)
    return columns.T
