"""How well each clip fits a query, from 0 to 1.

A clip that people labelled with a tag fits it by at least `LABEL`, one that they denied it not at all, and any other by
the model's probability, scaled to stay below `LABEL`. A query's score is the geometric mean over its terms, and
falls below `LIKELY` if any one term does.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from earmark.engine.arrays import Floats, Mask
from earmark.server.library.search.index import Index
from earmark.server.library.search.names import ARTIST, TITLE, words_of
from earmark.server.library.search.pairs import fitted
from earmark.server.library.search.query import Query, Term
from earmark.server.store.catalogue import DENIED, LABELLED, UNSURE

LABEL = 0.9
LIKELY = 0.2 * LABEL  # the engine suggests a tag from a probability of 0.2
FAINTEST = 0.005  # a term that fits less than this does not fit
WEIGHTS = {"same": 1.0, "synonym": 0.9, "narrower": 0.8, "broader": 0.15}
NAMED = 0.3  # a tag in a title is a hint: "Piano Sonata" has a piano, and "Rock of Ages" is a hymn
UNHEARD = 0.4  # how likely a clip is to have a tag when neither people nor the model can say

Among = Literal["all", "labelled", "untagged"]


@dataclass(frozen=True)
class Filters:
    artist: str = ""
    among: Among = "all"  # labelled: go by people's labels alone. untagged: clips that nobody has described.
    playable: bool = False

    def mask(self, index: Index) -> Mask:
        allowed = index.names.playable if self.playable else index.names.listed
        if self.artist:
            allowed = allowed & index.names.by(self.artist)
        if self.among != "all":
            allowed = allowed & (fitted(index.pairs.described, index.size) == (self.among == "labelled"))
        return allowed


class Hit(NamedTuple):
    clip: int
    score: float


def scores(index: Index, query: Query, filters: Filters) -> Floats:
    """By clip id; 0 is no match. A query with no text matches every clip."""
    total = np.full(index.size, bool(query.terms) or query.matches_all, np.float32)
    doubtful = np.zeros(index.size, bool)
    for term in query.terms:
        fit = _lack(index, term, filters.among) if term.negated else _fit(index, term, filters.among)
        fit *= fit >= FAINTEST
        doubtful |= fit < LIKELY
        total *= fit
    if len(query.terms) > 1:
        total **= np.float32(1 / len(query.terms))
        total *= 1 - np.float32(1 - LIKELY) * doubtful
    if words := words_of(query.text):
        # Whatever else its words mean, a whole name finds its owner: "No Doubt", "Voices of Music".
        sure = 0.5 if len(query.terms) == 1 and query.terms[0].readings and not query.ignored else 1
        for clips in index.names.called(words):
            total[clips] = np.maximum(total[clips], sure)
    total *= filters.mask(index)
    return total


def best(scores: Floats, count: int, skip: int = 0) -> list[Hit]:
    """The highest positive scores, after the first `skip`. Ties go by clip id, so that pages never overlap."""
    wanted = min(skip + count, len(scores))
    if skip >= wanted:
        return []
    # The best of every 64th clip bound the best of all from below, which spares a pass of selection over all of them.
    sample = scores[::64] if len(scores) > 128 * wanted else scores
    floor = max(float(np.sort(sample)[-wanted]), 0)
    clips = np.flatnonzero(scores > floor)
    if len(clips) < wanted and floor:
        clips = np.concatenate([clips, np.flatnonzero(scores == floor)[:wanted]])
    chosen = clips[np.argsort(-scores[clips], kind="stable")[skip:wanted]]
    return list(map(Hit, chosen.tolist(), scores[chosen].tolist()))


def belief(index: Index, place: int, *, guess: bool = True, unknown: float = 0) -> Floats:
    """How well each clip fits one tag. Without `guess`, by people's labels alone."""
    fit = index.estimates(place, unknown) if guess else np.full(index.size, unknown, np.float32)
    labelled, unsure, denied = (index.pairs.run(place, kind, index.size) for kind in (LABELLED, UNSURE, DENIED))
    agreement = (labelled.probabilities + fit[labelled.clips]) / 2
    if guess:  # the evidence may be newer than the model, or all that there is
        known = fit[unsure.clips]
        fit[unsure.clips] = np.where(known == unknown, unsure.probabilities, (unsure.probabilities + known) / 2)
    fit *= LABEL
    fit[labelled.clips] = LABEL + (1 - LABEL) * agreement
    fit[denied.clips] = 0
    return fit


def _fit(index: Index, term: Term, among: Among) -> Floats:
    if not term.readings:
        fit = index.names.holding_all(term.spans) * np.float32(0.7)
        for field, weight in ((TITLE, 0.8), (ARTIST, 0.9)):
            fit[index.names.holding_all(term.spans, field)] = weight
        return fit
    fit = _tags(index, term, among)
    if among != "labelled" and term.spans and all(term.spans):
        named = np.flatnonzero(index.names.holding_all(term.spans))
        fit[named] += NAMED * np.maximum(LABEL - fit[named], 0)
    for place, relation in term.readings:
        if relation == "same":
            fit[index.pairs.run(place, DENIED, index.size).clips] = 0
    return fit


def _tags(index: Index, term: Term, among: Among, unknown: float = 0) -> Floats:
    """The best fit among the term's tags. Where the model knows the tag itself, related tags count by labels alone."""
    direct = any(relation == "same" and index.is_modelled(place) for place, relation in term.readings)
    fit = np.zeros(index.size, np.float32)
    for place, relation in term.readings:
        if relation == "same" or (index.is_modelled(place) and not direct):
            one = belief(index, place, guess=among != "labelled", unknown=unknown)
            one *= WEIGHTS[relation]
            np.maximum(fit, one, out=fit)
        else:
            labelled = index.pairs.run(place, LABELLED, index.size).clips
            fit[labelled] = np.maximum(fit[labelled], WEIGHTS[relation] * LABEL)
    return fit


def _lack(index: Index, term: Term, among: Among) -> Floats:
    """How sure it is that each clip lacks the term. A clip that is labelled with it, or a kind of it, is out."""
    lack = np.float32(1) - _tags(index, term, among, UNHEARD) / np.float32(LABEL)
    if term.denials:
        stated = np.max([belief(index, place, guess=among != "labelled") for place in term.denials], axis=0)
        lack = (lack + stated) / 2 if term.readings else stated
    for place, _ in term.readings:
        lack[index.pairs.run(place, LABELLED, index.size).clips] = 0
    return lack
