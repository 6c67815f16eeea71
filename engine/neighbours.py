"""Nearest neighbours by Euclidean distance: exact for small jobs, through an inverted file for large ones.

The inverted file cuts the candidates into k-means cells. A query visits the cells whose centres are nearly as close
as its closest. How near is "nearly" is measured on a sample of exact answers, so the recall holds on any data, and
data without structure merely takes longer. Work is grouped by cell, which makes all of it matrix products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Floats, Indices, Mask, batches, sample_rows

RECALL = 0.97
_EXACT_PAIRS = 300_000_000
_EXACT_CANDIDATES = 4096
_SAMPLED_QUERIES = 1000
_BLOCK = 4_000_000

Filter = tuple[Indices, Indices]
"""A code for each query and one for each candidate. A candidate with the query's code is never its neighbour."""


class Neighbours(NamedTuple):
    """(queries, k), nearest first. Where there are too few candidates, `rows` is -1 and `distances` infinite."""

    rows: Indices
    distances: Floats
    """Squared."""


def nearest(
    queries: Floats, candidates: Floats, k: int, *, filters: Sequence[Filter] = (), exact: bool | None = None
) -> Neighbours:
    """The `k` nearest candidates of each query. `exact=None` chooses by the size of the job."""
    found = Neighbours(np.full((len(queries), k), -1), np.full((len(queries), k), np.inf, np.float32))
    if not len(queries) or not len(candidates):
        return found
    if exact is None:
        exact = len(candidates) <= _EXACT_CANDIDATES or len(queries) * len(candidates) <= _EXACT_PAIRS
    search = _Search(_with_one(queries), _with_length(candidates), filters, found)
    if exact:
        search.compare(np.arange(len(queries)), np.arange(len(candidates)))
    else:
        search.through_cells(candidates)
    np.maximum(found.distances + np.einsum("ij,ij->i", queries, queries)[:, None], 0, out=found.distances)
    return found


def _with_one(queries: Floats) -> Floats:
    return np.hstack([queries, np.ones((len(queries), 1), np.float32)])


def _with_length(candidates: Floats) -> Floats:
    """Times `_with_one(query)`, this is the squared distance less the query's own squared length."""
    return np.hstack([-2 * candidates, np.einsum("ij,ij->i", candidates, candidates)[:, None]])


@dataclass(frozen=True)
class _Search:
    queries: Floats
    candidates: Floats
    filters: Sequence[Filter]
    found: Neighbours

    def compare(self, asking: Indices, offered: Indices) -> None:
        """Replace these queries' neighbours with the best of these candidates."""
        k = min(self.found.rows.shape[1], len(offered))
        candidates = self.candidates[offered].T
        for part in batches(len(asking), max(32, _BLOCK // len(offered))):
            rows = asking[part]
            distances = self.queries[rows] @ candidates
            for ours, theirs in self.filters:
                np.putmask(distances, ours[rows, None] == theirs[offered], np.inf)
            best = np.argpartition(distances, k - 1, axis=1)[:, :k]
            best = np.take_along_axis(best, np.take_along_axis(distances, best, 1).argsort(axis=1), 1)
            self.found.distances[rows, :k] = kept = np.take_along_axis(distances, best, 1)
            self.found.rows[rows, :k] = np.where(np.isfinite(kept), offered[best], -1)

    def through_cells(self, candidates: Floats) -> None:
        centres, cell_of = _cells(candidates)
        members = _split(cell_of, len(centres))
        contents = [np.ascontiguousarray(self.candidates[rows]) for rows in members]
        everything = np.arange(len(candidates))
        sample = sample_rows(len(self.queries), _SAMPLED_QUERIES)
        self.compare(sample, everything)
        truth = self.found.rows[sample]
        needed = np.take_along_axis(self._gaps(sample, centres).T, cell_of[truth], 1)[truth >= 0]
        margin = float(np.quantile(needed, RECALL)) if needed.size else 0.0
        self.found.rows[sample], self.found.distances[sample] = -1, np.inf

        home = _closest(self.queries, centres)
        for rows, offered in zip(_split(home, len(centres)), members, strict=True):
            self.compare(rows, offered)
        # Queries from the same cells visit the same cells, so taking them together makes the products larger.
        by_home = np.argsort(home, kind="stable")
        for part in batches(len(by_home), 4 * _BLOCK // len(centres)):
            rows = by_home[part]
            gaps = self._gaps(rows, centres)
            gaps[home[rows], np.arange(len(rows))] = np.inf
            # The closest cells go first: what they give raises the bar for the many that follow.
            near = gaps <= margin / 3
            self._visit(rows, near, members, contents)
            self._visit(rows, (gaps <= margin) & ~near, members, contents)
        self.compare(np.flatnonzero(self.found.rows[:, -1] < 0), everything)

    def _gaps(self, rows: Indices, centres: Floats) -> Floats:
        """How much farther each centre is than the query's closest, (cells, queries)."""
        gaps: Floats = centres @ self.queries[rows].T
        gaps -= gaps.min(axis=0)
        return gaps

    def _visit(self, rows: Indices, visits: Mask, members: list[Indices], contents: list[Floats]) -> None:
        queries, bar = self.queries[rows], self.found.distances[rows, -1]
        hits: list[tuple[Indices, Indices, Floats]] = []
        for visiting, offered, content in zip(visits, members, contents, strict=True):
            visitors = np.flatnonzero(visiting)
            for part in batches(len(visitors), max(32, 200_000 // len(offered))):
                asking = visitors[part]
                distances = content @ queries.take(asking, axis=0).T
                places = np.flatnonzero(distances < bar[asking])
                member, visitor = np.divmod(places, len(asking))
                hits.append((asking[visitor], offered[member], distances.ravel()[places]))
        if hits:
            self._merge(rows, *(np.concatenate(column) for column in zip(*hits, strict=True)))

    def _merge(self, rows: Indices, asking: Indices, offered: Indices, distances: Floats) -> None:
        """Keep for each of `rows` the best of its neighbours so far and the hits. `asking` counts within `rows`."""
        for ours, theirs in self.filters:
            allowed = ours[rows[asking]] != theirs[offered]
            asking, offered, distances = asking[allowed], offered[allowed], distances[allowed]
        k = self.found.rows.shape[1]
        asking = np.concatenate([np.repeat(np.arange(len(rows)), k), asking])
        offered = np.concatenate([self.found.rows[rows].ravel(), offered])
        distances = np.concatenate([self.found.distances[rows].ravel(), distances])
        # One sort by (query, distance): with the lower bits of negative floats flipped, floats order as integers do.
        bits = distances.view(np.int32)
        order = np.argsort((asking.astype(np.int64) << 32) + (bits ^ ((bits >> 31) & 0x7FFFFFFF)))
        counts = np.bincount(asking)
        best = order[(counts.cumsum() - counts)[:, None] + np.arange(k)]
        self.found.rows[rows], self.found.distances[rows] = offered[best], distances[best]


def _cells(points: Floats) -> tuple[Floats, Indices]:
    """A few rounds of k-means on a sample: centres in the form of `_with_length`, none empty, and each point's cell."""
    count = max(1, min(round(3 * len(points) ** 0.5), len(points) // 8))
    sample = points[sample_rows(len(points), 40 * count)]
    padded = _with_one(sample)
    centres = sample[sample_rows(len(sample), count, seed=1)]
    for _ in range(6):
        cells = _split(_closest(padded, _with_length(centres)), len(centres))
        centres = np.array([sample[rows].mean(axis=0) for rows in cells if len(rows)])
    used, cell_of = np.unique(_closest(_with_one(points), _with_length(centres)), return_inverse=True)
    return _with_length(centres[used]), cell_of


def _closest(queries: Floats, centres: Floats) -> Indices:
    return np.concatenate([(queries[rows] @ centres.T).argmin(axis=1) for rows in batches(len(queries), 512)])


def _split(cell_of: Indices, count: int) -> list[Indices]:
    """The rows in each cell."""
    return np.split(np.argsort(cell_of, kind="stable"), np.bincount(cell_of, minlength=count).cumsum()[:-1])
