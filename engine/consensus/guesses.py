"""What Same or Different says about the partner's tags.

Someone who reads "slow, piano" and presses Same tells us that these words fit their own clip, whichever clip the
partner had. How a guess depends on the share of fitting words is learnt, apart for rounds on one clip and on two, and
so is how often each player guesses without reading. The words of one guess are weighed together, by belief
propagation. A guess is no one's word on a tag: it moves a probability and never counts toward a label's two people.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.testimony import NOBODY, Listens, Reals, Source, Words, find, run_starts, totals
from earmark.engine.consensus.voices import Sizes

_READ = 4  # the first words of a description are weighed; each more would double the work
_FITS = (np.arange(2**_READ)[:, None] >> np.arange(_READ)) & 1  # every way in which they can be true or false
# The chance of Same when none, under half, half, over half or all of the words fit: on two clips, and on one.
_USUAL = np.array([[0.15, 0.2, 0.35, 0.45, 0.55], [0.45, 0.55, 0.7, 0.8, 0.85]])
_USUAL_GUESSES = 10.0
_ATTENTIVE, _ATTENTIVE_GUESSES = 0.9, 4.0


@dataclass(frozen=True)
class Readings:
    """One row for each guess that was made on a person's words."""

    keys: Indices
    """(guesses, words): the guesser's clip with each of the partner's tags, padded with -1."""
    guessers: Indices
    said_same: Mask
    was_same: Mask


def readings_of(words: Words, listens: Listens, sizes: Sizes) -> Readings:
    guessed = np.flatnonzero((listens.guesses != 0) & (listens.rounds >= 0))
    seats = listens.rounds[guessed] * sizes.players + listens.players[guessed]
    order = np.argsort(seats)
    shown = np.flatnonzero(words.partners != NOBODY)
    shown = shown[(words.sources[shown] == Source.TYPED) & (words.answers[shown] > 0)]
    seat = find(seats[order], words.rounds[shown] * sizes.players + words.partners[shown])
    by_seat = np.argsort(seat, kind="stable")[np.count_nonzero(seat < 0) :]
    shown, listen = shown[by_seat], guessed[order[seat[by_seat]]]
    starts = run_starts(listen)
    guess, firsts = starts.cumsum() - 1, np.flatnonzero(starts)
    place = np.arange(len(shown)) - firsts[guess]
    keys, read = np.full((len(firsts), _READ), -1), place < _READ
    keys[guess[read], place[read]] = (listens.clips[listen] * sizes.tags + words.tags[shown])[read]
    listen = listen[firsts]
    was_same = listens.clips[listen] == words.clips[shown[firsts]]
    return Readings(keys, listens.players[listen], listens.guesses[listen] > 0, was_same)


class Guesses:
    def __init__(self, readings: Readings, keys: Indices, spoken: Indices, players: int) -> None:
        """`keys` are all pairs, ascending, and `spoken` is pair * (players + 2) + player for each voice."""
        self._readings, self._pair_count = readings, len(keys)
        self._real = readings.keys >= 0
        self._pairs = np.maximum(find(keys, readings.keys), 0)
        # One person counts once: their guess adds nothing to their own word, nor to their own earlier guess.
        own = readings.keys * (players + 2) + readings.guessers[:, None]
        first = np.zeros(own.size, bool)
        first[np.unique(own, return_index=True)[1]] = True
        self._telling = self._real & (find(spoken, own) < 0) & first.reshape(own.shape)
        share = _FITS.sum(axis=1) / np.arange(1, _READ + 1)[:, None]
        grades = (share > 0).astype(np.intp) + (share >= 0.5) + (share > 0.5) + (share >= 1)
        self._cells = grades[self._real.sum(axis=1) - 1] + readings.was_same[:, None] * _USUAL.shape[1]
        self._messages = np.zeros(own.shape)
        self._table, self._leaning = _USUAL, np.full(players, 0.5)
        self._attentive = np.full(players, _ATTENTIVE)

    def evidence(self) -> Reals:
        return totals(self._pairs.ravel(), self._messages.ravel(), self._pair_count)

    def learn(self, log_odds: Reals) -> None:
        """`log_odds` are the pairs' current ones, this part's evidence included."""
        guessers, said_same = self._readings.guessers, self._readings.said_same
        others = np.where(self._real, np.clip(log_odds[self._pairs] - self._messages, -9, 9), -40)
        worlds = np.exp(others @ _FITS.T)
        worlds /= worlds.sum(axis=1, keepdims=True)
        chances = np.concatenate([1 - self._table.ravel(), self._table.ravel()])
        cells = self._cells + said_same[:, None] * self._table.size
        attentive, leaning = self._attentive[guessers], self._leaning[guessers]
        reading = worlds * chances[cells] * attentive[:, None]
        blind = (1 - attentive) * np.where(said_same, leaning, 1 - leaning)
        whole = reading.sum(axis=1) + blind
        fits = (reading + worlds * blind[:, None]) @ _FITS / whole[:, None]
        self._messages = np.where(self._telling, logit(np.clip(fits, 1e-9, 1 - 1e-9)) - others, 0)

        counts = totals(cells.ravel(), (reading / whole[:, None]).ravel(), len(chances)).reshape(2, *_USUAL.shape)
        table = (counts[1] + _USUAL * _USUAL_GUESSES) / (counts.sum(axis=0) + _USUAL_GUESSES)
        self._table = np.maximum.accumulate(table, axis=1)  # fitting words never speak for Different
        players, blind = len(self._leaning), blind / whole
        guesses, unread = totals(guessers, None, players), totals(guessers, blind, players)
        self._attentive = (guesses - unread + _ATTENTIVE * _ATTENTIVE_GUESSES) / (guesses + _ATTENTIVE_GUESSES)
        self._leaning = (totals(guessers, blind * said_same, players) + 1) / (unread + 2)
