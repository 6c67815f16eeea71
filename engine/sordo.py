"""The tag propagation of Sordo (2007), chapters 3 and 4, step by step.

Neighbours are sought among all clips, annotated or not, and a tag's frequency is counted over all `k` of them. That is
why the method proposes little until much of a collection is annotated. Labels here are booleans, (clips, tags), and a
clip with none is not annotated. Any vectors can be the black box of similarity: see `similarity`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Floats, Groups, Indices, Mask, group_codes
from earmark.engine.neighbours import nearest
from earmark.engine.votes import weighted_sums

THRESHOLD = 0.2
DENSITIES = (0.6, 0.6, 0.5, 0.5, 0.5, 0.4, 0.4)
MANUAL_SCORE, PROPAGATED_SCORE = 20, 10
_ROUNDING = 1e-6


def similar_clips(
    vectors: Floats, k: int = 10, *, artists: Groups | None = None, albums: Groups | None = None
) -> Indices:
    """Each clip's `k` nearest others, padded with -1. Giving artists or albums filters out the clip's own (4.1.1)."""
    codes = [group_codes(names, len(vectors)) for names in (artists, albums) if names is not None]
    return nearest(vectors, vectors, k, filters=[(code, code) for code in codes or [np.arange(len(vectors))]]).rows


def frequencies(neighbours: Indices, labels: Mask) -> Floats:
    """The share of each clip's neighbours that has each tag."""
    present = neighbours >= 0
    counts = weighted_sums(neighbours, present.astype(np.float32), labels.astype(np.float32))
    counts /= np.maximum(present.sum(axis=1, keepdims=True), 1)
    return counts


def propose(neighbours: Indices, labels: Mask, *, threshold: float = THRESHOLD, audible: Mask | None = None) -> Floats:
    """Section 3.2.2: the frequency, as a weight, of each tag that at least 20% of the neighbours have; 0 for others.

    Annotated clips get proposals too, which expands their annotations. Tags that are not `audible` get none.
    """
    found = frequencies(neighbours, labels)
    found *= found >= threshold - _ROUNDING
    if audible is not None:
        found *= audible
    return found


class Schedule(NamedTuple):
    weights: Floats
    """What was propagated, as in `propose`. Clips that were annotated from the start have none."""
    step: Indices
    """The iteration, from 1, in which each clip got its tags; 0 if it got none."""


def density_schedule(
    neighbours: Indices,
    labels: Mask,
    *,
    densities: Sequence[float] = DENSITIES,
    threshold: float = THRESHOLD,
    audible: Mask | None = None,
) -> Schedule:
    """Section 4.2: clips whose neighbours are mostly annotated go first, and then count as annotated themselves."""
    current = labels.copy()
    result = Schedule(np.zeros(labels.shape, np.float32), np.zeros(len(labels), np.intp))
    for step, least in enumerate(densities, 1):
        annotated = np.asarray(current.any(axis=1))
        density = frequencies(neighbours, annotated[:, None])[:, 0]
        due = np.flatnonzero(~annotated & (density >= least - _ROUNDING))
        result.weights[due] = proposed = propose(neighbours[due], current, threshold=threshold, audible=audible)
        current[due] = proposed > 0
        result.step[due[proposed.any(axis=1)]] = step
    return result


@dataclass
class Annotations:
    """Relevance feedback (3.2.4 and 3.2.5). An annotation has a score, and is deleted when that falls to 0."""

    scores: NDArray[np.int16]
    human: Mask
    """Made or answered by a person. Propagating again neither replaces these nor brings back a deleted one."""

    @classmethod
    def manual(cls, labels: Mask) -> "Annotations":
        return cls(labels.astype(np.int16) * np.int16(MANUAL_SCORE), labels.copy())

    @property
    def labels(self) -> Mask:
        return self.scores > 0

    def annotate(self, clip: int, tag: int) -> None:
        self.scores[clip, tag] = max(self.scores[clip, tag], MANUAL_SCORE)
        self.human[clip, tag] = True

    def answer(self, clip: int, tag: int, *, confirmed: bool) -> None:
        """One person confirms or rejects an annotation. One that does not exist cannot be answered."""
        if self.scores[clip, tag] > 0:
            self.scores[clip, tag] += 1 if confirmed else -1
            self.human[clip, tag] = True

    def propagate(self, neighbours: Indices, *, threshold: float = THRESHOLD, audible: Mask | None = None) -> None:
        """Propagate, or do so again after feedback, from what people made or on balance confirmed."""
        trusted = self.human & (self.scores > PROPAGATED_SCORE)
        proposed = propose(neighbours, trusted, threshold=threshold, audible=audible) > 0
        np.copyto(self.scores, proposed * np.int16(PROPAGATED_SCORE), where=~self.human)
