"""Names for the engine's array shapes, and the few array operations that several modules share. Numpy only."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, so that no intermediate array grows with the collection."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """Squared Euclidean distances, (rows, columns), by one matrix product."""
    distances: Floats = rows @ (-2 * columns).T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(distances, 0, out=distances)
