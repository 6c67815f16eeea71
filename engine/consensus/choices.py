"""A forced choice: each person names one option for a clip, which is a no to all the others.

This is Dawid and Skene's model with a hierarchical prior. A player's confusion matrix is drawn toward one made of
their own accuracy and the crowd's usual mistakes. With few answers it acts as the one-coin model, and with many as
the full one, so one setting serves both.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from earmark.engine.arrays import Indices
from earmark.engine.consensus.testimony import Reals, Words, run_ends, run_starts, sort_rows
from earmark.engine.consensus.voices import Sizes

MOST_OPTIONS = 200  # more than anyone reads through: those are free words, and count as single yeses
_CROWD_ANSWERS = 4.0
_PASSES, _SETTLED = 50, 1e-4


@dataclass(frozen=True)
class Chosen:
    """Flat arrays over every option of every clip that someone chose for."""

    keys: Indices
    prior: Reals
    """Log-odds."""
    evidence: Reals
    yes: Reals
    no: Reals


def questions_of(words: Words, sizes: Sizes) -> Iterator[Indices | slice]:
    """The rows of each set of options. Files that share an option ask the same question."""
    if words.rounds.min() == words.rounds.max():
        yield slice(None)
        return
    files = np.unique(words.rounds, return_inverse=True)[1] + sizes.tags
    links = scipy.sparse.coo_array((np.ones(len(words)), (words.tags, files)), shape=(files.max() + 1,) * 2)
    question = connected_components(links, directed=False)[1][words.tags]
    for number in np.unique(question):
        yield np.flatnonzero(question == number)


def fit_choice(clips: Indices, tags: Indices, players: Indices, sizes: Sizes) -> Chosen:
    options, option = _renumbered(tags)
    count, bits = len(options), sizes.players.bit_length()
    seats = clips << bits
    seats |= players
    seats, rows = sort_rows(seats)
    latest = run_ends(seats)
    seats, named = seats[latest], option.astype(np.uint8)[rows][latest]
    habit = seats & (1 << bits) - 1  # a player with an option that they name
    habit *= count
    habit += named
    habits, habit = _renumbered(habit)
    seats >>= bits
    starts = np.append(np.flatnonzero(run_starts(seats)), len(seats))
    clip_ids = seats[starts[:-1]]
    said = scipy.sparse.csr_array((np.ones(len(seats), np.float32), habit, starts), (len(clip_ids), len(habits)))
    votes = said @ np.eye(count, dtype=np.float32)[habits % count]
    given = np.diff(starts)[:, None].astype(np.float32)
    truth = votes / given
    player, option = _renumbered(habits // count)[1], habits % count
    ones = np.ones(count, np.float32)
    for _ in range(_PASSES):
        rates = (np.ones(len(truth), np.float32) @ truth + 1) / (len(truth) + count)
        scores = said @ np.log(_confusions(said.T @ truth, player, option)).astype(np.float32) + np.log(rates)
        scores = np.ascontiguousarray(scores.T)  # reductions along a short last axis are slow
        scores = np.exp(np.maximum(scores - scores.max(axis=0), -30))
        truth, before = np.ascontiguousarray((scores / (ones @ scores)).T), truth
        if np.abs(truth - before).mean() < _SETTLED:
            break
    odds = scores.astype(np.float64)
    prior = np.log(rates / (1 - rates), dtype=np.float64)
    evidence = np.log(odds / (odds.sum(axis=0) - odds + 1e-13)).T - prior
    keys = (clip_ids[:, None] * sizes.tags + options).ravel()
    return Chosen(keys, np.tile(prior, len(clip_ids)), evidence.ravel(), votes.ravel(), (given - votes).ravel())


def _renumbered(values: Indices) -> tuple[Indices, Indices]:
    """As `np.unique` with the inverse, without a sort."""
    present = np.bincount(values) > 0
    return np.flatnonzero(present), values if present.all() else (present.cumsum() - 1)[values]


def _confusions(counts: Reals, player: Indices, named: Indices) -> Reals:
    """(habits, true options): the chance that the player names that option. `counts` are the expected times."""
    count, rows = counts.shape[1], np.arange(len(named))
    heard = np.add.reduceat(counts, np.flatnonzero(run_starts(player)))
    right = np.bincount(player, counts[rows, named])
    accuracy = (right + _CROWD_ANSWERS * right.sum() / heard.sum()) / (heard.sum(axis=1) + _CROWD_ANSWERS)
    accuracy = np.clip(accuracy, 1 / count, 0.98)
    crowd = np.ones((count, count))  # [named, true]
    np.add.at(crowd, named, counts)
    crowd /= crowd.sum(axis=0)
    # An option that the crowd finds easy is easier for each player, by the same factor in the odds.
    ease = crowd.diagonal() / (1 - crowd.diagonal())
    odds = np.outer(accuracy / (1 - accuracy), ease / np.exp(np.log(ease).mean()))
    hit = (odds / (1 + odds))[player]
    expected = (1 - hit) * crowd[named] / (1 - crowd.diagonal())
    expected[rows, named] = hit[rows, named]
    # The prior weighs one answer for each option: the more cells there are, the longer they take to fill.
    return np.asarray((counts + count * expected) / (heard[player] + count))
