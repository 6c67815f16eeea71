"""Names for the engine's array shapes, and the few array operations that several modules share. Numpy only."""

from collections.abc import Hashable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Groups = Iterable[Hashable]


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, so that no intermediate array grows with the collection."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """Squared Euclidean distances, (rows, columns), by one matrix product."""
    distances: Floats = rows @ (-2 * columns).T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(distances, 0, out=distances)


def sample_rows(count: int, most: int, seed: int = 0) -> Indices:
    """All row numbers, or a repeatable random `most` of them, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def sigmoid(logits: Floats) -> Floats:
    """The logistic function, kept just inside 0 and 1 so that its inverse is finite."""
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -13, 13))))


def logit(probabilities: Floats) -> Floats:
    inside = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(inside / (1 - inside)))


def group_codes(names: Groups | None, count: int) -> Indices:
    """A small number for each clip's artist or album. A clip whose name is None, NaN or empty is a group of its own."""
    if names is None:
        return np.arange(count)
    values = names.tolist() if isinstance(names, np.ndarray) else list(names)
    if len(values) != count:
        raise ValueError(f"Expected a group for each of {count} clips, not {len(values)}.")
    codes: dict[object, int] = {}
    keys = (object() if name is None or name == "" or name != name else name for name in values)
    return np.array([codes.setdefault(key, len(codes)) for key in keys], dtype=np.intp)


def as_features(values: ArrayLike) -> Floats:
    """A (clips, features) matrix of finite float32, or a `ValueError` that says what is wrong."""
    with np.errstate(over="ignore"):
        features = np.asarray(values, dtype=np.float32)
    if features.ndim != 2 or not features.size:
        raise ValueError(f"Expected features of shape (clips, features), not {features.shape}.")
    if not np.isfinite([features.min(), features.max()]).all():
        row, column = np.argwhere(~np.isfinite(features))[0]
        raise ValueError(f"Feature {column} of row {row} is NaN or infinite.")
    return features


def as_labels(values: ArrayLike, clips: int) -> Floats:
    """A (clips, tags) matrix of probabilities, or a `ValueError` that says what is wrong."""
    labels = np.asarray(values, dtype=np.float32)
    if labels.ndim != 2 or len(labels) != clips:
        raise ValueError(f"Expected labels of shape ({clips}, tags), not {labels.shape}.")
    if labels.size and not (labels.min() >= 0 and labels.max() <= 1):
        raise ValueError("Labels must lie between 0 and 1.")
    return labels
