"""Evidence for the consensus, written round by round."""

import itertools
from dataclasses import fields

import numpy as np

from earmark.engine.consensus import Company, Listens, Source, Words, fit_consensus


class Said:
    def __init__(self):
        self._words, self._listens, self._rounds = [], [], itertools.count()

    def round(self, first, second, company=Company.STRANGER, outcome=1, guess=0):
        """Each seat is (player, clip, tags). What the second seat repeats of the first is an echo."""
        number = next(self._rounds)
        for (player, clip, tags), partner, shown in ((first, second[0], ()), (second, first[0], first[2])):
            self._listens.append((clip, player, number, guess, outcome))
            self._words += [
                (clip, tag, player, 1, Source.TYPED, number, partner, company, outcome, tag in shown, 0) for tag in tags
            ]
        return self

    def answer(self, clip, tag, answers, source=Source.VERIFIED, audit=0):
        self._words += [(clip, tag, who, answer, source, -1, -1, 0, 0, 0, audit) for who, answer in answers.items()]
        return self

    def trust(self, clip, tag, answer=1):
        return self.answer(clip, tag, {-1: answer}, Source.IMPORTED)

    def words(self):
        return Words(*np.array(self._words, int).reshape(-1, len(fields(Words))).T)

    def fit(self, **sizes):
        return fit_consensus(self.words(), Listens(*np.array(self._listens, int).reshape(-1, 5).T), **sizes)

    def on(self, clip, tag):
        """A pair's (label, confidence), or None if nobody has spoken on it."""
        consensus = self.fit()
        places = np.flatnonzero((consensus.clips == clip) & (consensus.tags == tag) & (consensus.sources > 0))
        return (consensus.labels[places[0]], consensus.confidence[places[0]]) if len(places) else None


def campaign_so_far(rounds=300, seed=0):
    """Players 0 to 19 have described clips 0 to 99 with tags 0 to 19. Returns the truth too."""
    random, said = np.random.default_rng(seed), Said()
    truth = random.random((100, 20)) < 0.15
    for _ in range(rounds):
        clips = random.integers(100, size=2)[[0, random.integers(2)]]
        typed = [np.flatnonzero(random.random(20) < np.where(truth[clip], 0.45, 0.02)).tolist() for clip in clips]
        said.round(*zip(random.choice(20, 2, replace=False), clips, typed, strict=True), outcome=0)
    return said, truth
