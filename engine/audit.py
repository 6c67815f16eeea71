"""How many of the suggestions are right, from those that were drawn at random and put to players.

Players err, so the share of Yes is not the precision. Each audited suggestion's answers give a likelihood ratio, by
the error rates that the consensus has learnt, and the precision is the rate of true suggestions that explains them.
The interval is the central 95% of its posterior under Jeffreys's prior; it takes the error rates as given.

As people confirm the good suggestions, those that are left get worse. So the overall figure rests on the latest audits.
"""

from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Indices, batches
from earmark.engine.consensus import Consensus, Words
from earmark.engine.consensus.testimony import Reals, totals

LATEST_SHARE, LEAST_LATEST = 1 / 3, 100
# Even steps in this angle are Jeffreys's prior.
_GRID = np.sin((np.arange(400) + 0.5) / 400 * np.pi / 2) ** 2


class Precision(NamedTuple):
    precision: float
    low: float
    high: float
    asked: int
    """Suggestions, not answers."""


class Audit(NamedTuple):
    overall: Precision | None
    by_tag: dict[int, Precision]
    by_origin: dict[int, Precision]
    """By the codes in `Words.audits`."""


def audit(consensus: Consensus, words: Words) -> Audit:
    voices = consensus.voices
    drawn = np.flatnonzero((words.audits[voices.rows] > 0) & (voices.answers != 0))
    if not len(drawn):
        return Audit(None, {}, {})
    pairs, first, pair_of = np.unique(consensus.voice_pairs[drawn], return_index=True, return_inverse=True)
    strengths = consensus.players.strengths[voices.players[drawn], (voices.answers[drawn] > 0).astype(np.intp)]
    evidence = totals(pair_of, strengths * voices.weights[drawn], len(pairs))

    def by(groups: Indices) -> dict[int, Precision]:
        return {int(group): precision_of(evidence[groups == group]) for group in np.unique(groups)}

    rows = voices.rows[drawn[first]]
    latest = np.argsort(-rows)[: max(LEAST_LATEST, round(LATEST_SHARE * len(rows)))]
    return Audit(precision_of(evidence[latest]), by(consensus.tags[pairs]), by(words.audits[rows]))


def precision_of(evidence: Reals) -> Precision:
    """`evidence` holds each audited suggestion's log-likelihood ratio."""
    ratios, likelihood = np.expm1(np.clip(evidence, -30, 30)), np.zeros(len(_GRID))
    for part in batches(len(ratios), 2000):
        likelihood += np.log1p(np.outer(ratios[part], _GRID)).sum(axis=0)
    mass = np.exp(likelihood - likelihood.max()).cumsum()
    low, middle, high = _GRID[np.searchsorted(mass, np.array([0.025, 0.5, 0.975]) * mass[-1])].round(3).tolist()
    return Precision(middle, low, high, len(evidence))
