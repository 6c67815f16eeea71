"""What is true of the music, and what an honest listener makes of it. Clips and tags are row and column numbers."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from earmark.engine.arrays import Indices, Mask

JUDGED_TRUE = 1 / 3  # of the real answers that were held back


class Impression(NamedTuple):
    """One listen. All are by tag."""

    typed: Mask
    answers: Mask
    """What the listener would say if asked."""
    fitting: Mask
    """What they go by when they read the partner's tags."""


class World(Protocol):
    @property
    def truth(self) -> Mask: ...

    def listen(self, clip: int, rng: np.random.Generator) -> Impression: ...


@dataclass(frozen=True)
class KnownTags:
    truth: Mask
    recall: float = 0.4
    """The chance that a listen yields a true tag."""
    wrong_tags: float = 0.5
    """In one listen, on average; they are drawn evenly."""
    accuracy: float = 0.85
    """Of a yes or no."""

    def listen(self, clip: int, rng: np.random.Generator) -> Impression:
        true = self.truth[clip]
        typing, answering = rng.random((2, len(true)))
        wrong = self.wrong_tags / max(int((~true).sum()), 1)
        return Impression(typing < np.where(true, self.recall, wrong), true == (answering < self.accuracy), true)


class RealAnswers:
    """Each listen is one real person's answers. Half of a clip's people are drawn from, and the others judge.

    Nobody is drawn again until all of that half have been.
    """

    def __init__(self, clips: Indices, answers: Mask, count: int, rng: np.random.Generator) -> None:
        """`answers` is (people, tags), and `clips` says whose clip each row is about. Every clip needs two rows."""
        rows = [rng.permutation(answers[clips == clip]) for clip in range(count)]
        self._pools = [each[: len(each) // 2] for each in rows]
        self._drawn = [0] * count
        self.truth: Mask = np.array([each[len(each) // 2 :].mean(axis=0) >= JUDGED_TRUE for each in rows])

    def listen(self, clip: int, rng: np.random.Generator) -> Impression:
        self._drawn[clip] += 1
        ticked = self._pools[clip][self._drawn[clip] % len(self._pools[clip])]
        return Impression(ticked, ticked, ticked)


def f1(truth: Mask, predicted: Mask) -> float:
    """Over all pairs of clip and tag."""
    return 2 * int((truth & predicted).sum()) / max(int(truth.sum() + predicted.sum()), 1)
