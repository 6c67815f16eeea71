"""One person counts once for a clip and tag: their latest word, weighted by how independent it was."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.testimony import (
    NOBODY,
    Company,
    Reals,
    Source,
    Words,
    find,
    run_ends,
    run_starts,
    sort_rows,
    totals,
)

IN_VIEW = 0.7  # a catalogue vote, given in sight of what others think
MATE = 0.85  # what is lost of the second word when two who always play together agree
NEWCOMERS_WORDS, MOST_NEWCOMERS = 10, 3.0  # on one side of a pair, any number of them weigh as this many
# Words that two people must have exchanged before they count as half inseparable.
_STRANGERS_WORDS, _ACQUAINTANCES_WORDS = 20, 4


@dataclass(frozen=True)
class Sizes:
    clips: int
    tags: int
    players: int


@dataclass(frozen=True)
class Voices:
    """Ordered by pair and player."""

    keys: Indices
    """The pair: clip * tags + tag."""
    rows: Indices
    """Among the words."""
    players: Indices
    """The trusted imports speak as one more player, and the researchers together as another."""
    answers: NDArray[np.int8]
    sources: NDArray[np.uint8]
    echoes: Mask
    weights: Reals
    """An echo of a stand-in weighs nothing. What an echo of a person is worth is learnt, in `descriptions`."""


def voices_of(words: Words, sizes: Sizes) -> Voices:
    # In single bytes these columns fit the processor's cache, which makes reordering them cheap.
    answers, sources, echoes = words.answers.astype(np.int8), words.sources.astype(np.uint8), words.echoes > 0
    void = echoes & (words.companies == Company.STAND_IN)
    bits = (sizes.players + 1).bit_length()
    keys = words.clips * sizes.tags
    keys += words.tags
    keys <<= bits
    keys += words.players
    for speaker, source in enumerate((Source.IMPORTED, Source.RESEARCHER), sizes.players):
        trusted = np.flatnonzero(_has(sources, source))
        keys[trusted] += speaker - words.players[trusted]
    keys, rows = sort_rows(keys)
    if void.any() or not answers.all():
        retractable = _has(sources, Source.CATALOGUE, Source.RESEARCHER, Source.IMPORTED)
        latest: Indices | Mask = _latest(run_starts(keys), answers[rows] == 0, retractable[rows], void[rows])
    else:
        latest = run_ends(keys)
    keys, rows = keys[latest], rows[latest]
    players, sources, weights = keys & (1 << bits) - 1, sources[rows], np.ones(len(rows))
    keys >>= bits
    voices = Voices(keys, rows, players, answers[rows], sources, _taken(echoes, rows), weights)
    weights[_has(sources, Source.CATALOGUE)] = IN_VIEW
    weights[_taken(void, rows)] = 0
    if (words.partners != NOBODY).any():
        _discount_mates(voices, *_mates(words, sizes.players + 2))
    _limit_newcomers(voices, _has(sources, Source.VERIFIED, Source.SOLO, Source.CATALOGUE))
    return voices


def _has(sources: NDArray[np.uint8], *wanted: Source) -> Mask:
    return np.asarray(np.logical_or.reduce([sources == int(source) for source in wanted]))


def _taken(flags: Mask, rows: Indices) -> Mask:
    return flags[rows] if flags.any() else flags[: len(rows)]


def _latest(starts: Mask, blank: Mask, retractable: Mask, void: Mask) -> Indices:
    """The place of each run's latest yes or no; failing that its "not sure"; failing that its echo of a stand-in."""
    count, firsts = len(starts), np.flatnonzero(starts)
    places = np.arange(count)
    rank = places + count * np.where(void, 0, np.where(blank, 1, 2))
    if (taken_back := blank & retractable).any():
        until = np.maximum.reduceat(np.where(taken_back, places, -1), firsts)
        rank[retractable & (places <= until[starts.cumsum() - 1])] = -1
    best = np.maximum.reduceat(rank, firsts)
    return best[best >= 0] % count


def _limit_newcomers(voices: Voices, answered_here: Mask) -> None:
    """A guest's account costs nothing, so a swarm of fresh ones must not outvote people with a record."""
    if answered_here.any():
        fresh = np.flatnonzero(answered_here & (np.bincount(voices.players)[voices.players] < NEWCOMERS_WORDS))
        side = np.unique(3 * voices.keys[fresh] + voices.answers[fresh], return_inverse=True)[1]
        voices.weights[fresh] *= (
            MOST_NEWCOMERS / np.maximum(totals(side, voices.weights[fresh], 0), MOST_NEWCOMERS)[side]
        )


def _mates(words: Words, players: int) -> tuple[Indices, Reals]:
    """Each player's most usual partner, and from 0 to 1 how much of their play is with that one."""
    paired = np.flatnonzero(words.partners != NOBODY)
    couples, couple_of = np.unique(words.players[paired] * players + words.partners[paired], return_inverse=True)
    together = totals(couple_of, None, len(couples))
    acquainted = totals(couple_of, words.companies[paired] == Company.ACQUAINTANCE, len(couples)) > together / 2
    player, partner = np.divmod(couples, players)
    doubt = np.where(acquainted, _ACQUAINTANCES_WORDS, _STRANGERS_WORDS)
    share = together / (totals(player, together, players)[player] + doubt)
    rising = np.argsort(share, kind="stable")
    mates, closeness = np.full(players, NOBODY), np.zeros(players)
    mates[player[rising]], closeness[player[rising]] = partner[rising], share[rising]
    return mates, closeness


def _discount_mates(voices: Voices, mates: Indices, closeness: Reals) -> None:
    players = len(mates)
    own = np.flatnonzero((mates[voices.players] != NOBODY) & (voices.weights > 0))
    theirs = find(voices.keys * players + voices.players, voices.keys[own] * players + mates[voices.players[own]])
    agreed = (theirs >= 0) & (voices.answers[own] == voices.answers[theirs]) & (voices.weights[theirs] > 0)
    own, theirs = own[agreed], theirs[agreed]
    later = (voices.rows[own] > voices.rows[theirs]) & ~voices.echoes[theirs]
    second = np.where(later | voices.echoes[own], own, theirs)
    factors = np.ones(len(voices.weights))
    np.minimum.at(factors, second, 1 - MATE * closeness[voices.players[own]])
    np.multiply(voices.weights, factors, out=voices.weights)
