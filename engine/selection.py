"""Which clips to have described and which questions to ask: those that are expected to remove the most error.

Error is that of the best estimate, summed over tags. A clip that nobody has heard also earns a share for the
words that are not in the vocabulary yet, and a question earns one for turning a likely tag into a label. The work is
bounded: in a large collection each call looks at the clips most lately spoken of and at a fresh sample of the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Floats, Indices, Mask
from earmark.engine.consensus import Consensus, Source
from earmark.engine.consensus.testimony import Reals, find, run_starts, totals
from earmark.engine.estimate import best_estimate

CLIPS, QUIZZES, AUDITS, CHECKS = 1200, 400, 100, 60  # the most of each in a selection
ASKED_AT_ONCE, SPARE_QUESTIONS = 5, 3
SETTLED = 0.8  # a label at least this confident is not asked about again
MOST_ASKED = 7  # people; beyond that, they simply disagree
ACCURACY = 0.85  # of an answer, for weighing questions against each other
_CANDIDATES, _CANDIDATE_PAIRS = 6000, 1_500_000
_NEW_WORDS = 0.15  # what a clip's first listen is worth for words outside the model
_NEW_LABEL = 0.2  # what a label is worth beyond its effect on the estimate
_NEW_TAG, _NEW_TAG_QUESTIONS = 1.0, 3  # the worth of a new tag's first suggestions, and how many count as first
_KNOWN_NOES, _KNOWN_NO = 40, 0.08  # how many known-false answers to keep in stock, and the worth of one more
_FLIPS = 0.7
_UNHEARD = 0.1  # a question's worth on a clip that nobody has described, as describing will answer most of it
_JITTER = 0.05  # so that clips of equal worth come up in a new order with each deck


class Prior(Protocol):
    """The audio model's view. Tables are (tags, clips), and `origins` is 0 where the tag is not suggested."""

    @property
    def clips(self) -> Indices: ...
    @property
    def tags(self) -> Indices: ...
    @property
    def affinities(self) -> Floats: ...
    @property
    def origins(self) -> NDArray[np.uint8]: ...
    @property
    def join(self) -> Floats: ...


class Questions(NamedTuple):
    """Columns with a row for each question."""

    clips: Indices
    tags: Indices
    pairs: Indices
    """Places in the consensus, or -1."""
    origins: Indices
    """0 where people brought the tag up."""
    probabilities: Reals
    """The machine's if it suggested the tag, else people's."""
    worth: Reals

    def take(self, rows: Mask | Indices) -> "Questions":
        return Questions._make(column[rows] for column in self)


@dataclass(frozen=True)
class Selection:
    clips: Indices
    """To describe, best first."""
    questions: Questions
    """Ordered by clip, then best first."""
    quizzes: Indices
    """The clips to ask about, best first."""
    urgent: Indices
    audits: Questions
    """Drawn evenly from the suggestions that are still open."""
    checks: Indices
    """Clips with a known answer and an open question."""


def select(consensus: Consensus, prior: Prior | None, playable: Indices, rng: np.random.Generator) -> Selection:
    """`playable` ascends, and the consensus must be sized for those clips and for the prior's tags."""
    new_tags = _new_tags(consensus)
    clips, sampled = _candidates(consensus, prior, playable, new_tags, rng)
    open_pairs = _open(consensus)
    listening = _NEW_WORDS / (1 + consensus.exposure[clips] + consensus.imported[0][clips]) ** 2
    spoken = np.flatnonzero(open_pairs & (consensus.sources > 0) & (find(clips, consensus.clips) >= 0))
    chance = consensus.confidence[spoken]
    questions = Questions(consensus.clips[spoken], consensus.tags[spoken], spoken, 0 * spoken, chance, chance.copy())
    suggested = questions.take(np.empty(0, np.intp))

    if prior is not None and len(prior.tags):
        places = find(prior.clips, clips)
        modelled, places = places >= 0, places[places >= 0]
        rows, affinities = clips[modelled], prior.affinities[:, places].T
        estimates = best_estimate(consensus, rows, prior.tags, affinities, prior.join)
        gain = _listening_gain(estimates, consensus.salience[prior.tags], consensus.slips[prior.tags])
        listening[modelled] += gain
        listening[~modelled] *= 1 + gain.max(initial=0) / _NEW_WORDS  # no model will ever speak for these
        suggested, questions = _with_suggestions(consensus, prior, places, estimates, open_pairs, questions)

    questions = _weighed(consensus, questions, new_tags)
    rank = np.arange(len(questions.clips)) - np.searchsorted(questions.clips, questions.clips)
    place = np.searchsorted(clips, questions.clips)
    asking = totals(place, questions.worth * (rank < ASKED_AT_ONCE), len(clips))
    drawable = np.flatnonzero(find(sampled, suggested.clips) >= 0)
    has_known = totals(consensus.clips, consensus.known > 0, len(consensus.exposure))[clips] > 0
    has_known_no = totals(consensus.clips, consensus.known < 0, len(consensus.exposure))[clips] > 0

    def best(worth: Reals, most: int) -> Indices:
        order = np.argsort(-worth * rng.lognormal(0, _JITTER, len(clips)))[:most]
        return clips[order[worth[order] > 0]]

    return Selection(
        best(listening, CLIPS),
        questions.take(rank < ASKED_AT_ONCE + SPARE_QUESTIONS),
        best(asking, QUIZZES),
        np.unique(questions.clips[questions.worth >= _NEW_TAG]),
        suggested.take(rng.choice(drawable, min(AUDITS, len(drawable)), replace=False)),
        np.concatenate([best(asking * has_known_no, CHECKS), best(asking * has_known * ~has_known_no, CHECKS)]),
    )


def _new_tags(consensus: Consensus) -> Mask:
    """The tags that came from players and have hardly been asked about."""
    count = len(consensus.rates)
    asked = totals(consensus.tags, consensus.came_from(Source.VERIFIED, Source.SOLO), count)
    labels = totals(consensus.tags, consensus.labels > 0, count)
    listed = totals(consensus.tags, consensus.came_from(Source.IMPORTED, Source.VOTES, Source.CHOICE), count)
    return np.asarray((labels > 0) & (np.maximum(asked, labels - 1) < _NEW_TAG_QUESTIONS) & (listed == 0))


def _candidates(
    consensus: Consensus, prior: Prior | None, playable: Indices, new_tags: Mask, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """The clips to look at, and those among them that are an even sample. Both ascend."""
    most = min(_CANDIDATES, _CANDIDATE_PAIRS // max(1, len(prior.tags) if prior else 1))
    if len(playable) <= most:
        return playable, playable
    sampled = np.sort(rng.choice(playable, most * 2 // 3, replace=False))
    rows = consensus.voices.rows
    latest = np.flatnonzero(rows > rows.max(initial=0) - most // 2)
    known_noes = consensus.clips[consensus.known < 0]
    wanted = [sampled, consensus.clips[consensus.voice_pairs[latest]], rng.permutation(known_noes)[: 2 * CHECKS]]
    if prior is not None:
        wanted += [prior.clips[prior.origins[row] > 0][:20] for row in np.flatnonzero(new_tags[prior.tags])[-20:]]
    return np.intersect1d(np.concatenate(wanted), playable), sampled


def _open(consensus: Consensus) -> Mask:
    """The pairs that are not settled, and a few plain noes that one more answer would make a known answer."""
    asked = totals(consensus.voice_pairs, None, len(consensus.clips))
    settled = (consensus.labels != 0) & (np.abs(consensus.confidence - 0.5) >= SETTLED - 0.5)
    if np.count_nonzero(consensus.known < 0) < _KNOWN_NOES:
        settled &= (consensus.support >= 0) | (consensus.known != 0) | (consensus.trusted != 0)
    return np.asarray(~settled & (asked < MOST_ASKED))


def _with_suggestions(
    consensus: Consensus, prior: Prior, places: Indices, estimates: Floats, open_pairs: Mask, spoken: Questions
) -> tuple[Questions, Questions]:
    """The suggestions that have no label; and those with the other open pairs. `worth` holds the best estimate."""
    clips, count = prior.clips[places], len(consensus.rates)
    origins = prior.origins[:, places].T
    rows, columns = np.nonzero(origins)
    keys = clips[rows] * count + prior.tags[columns]
    pairs = find(consensus.clips * count + consensus.tags, keys)
    suggested = Questions(
        clips[rows],
        prior.tags[columns],
        pairs,
        origins[rows, columns].astype(np.intp),
        prior.affinities[columns, places[rows]].astype(np.float64),
        estimates[rows, columns].astype(np.float64),
    )
    unlabelled = np.append(open_pairs & (consensus.labels == 0), True)[pairs]
    others = spoken.take(find(keys[unlabelled], spoken.clips * count + spoken.tags) < 0)
    row, column = find(clips, others.clips), find(prior.tags, others.tags)
    modelled = (row >= 0) & (column >= 0)
    others.worth[modelled] = estimates[row[modelled], column[modelled]]
    suggested = suggested.take(unlabelled)
    return suggested, Questions._make(map(np.concatenate, zip(suggested, others, strict=True)))


def _weighed(consensus: Consensus, questions: Questions, new_tags: Mask) -> Questions:
    """Put each question's worth in place of its best estimate, and order them."""
    chance = questions.worth
    labels = np.append(consensus.labels, 0)[questions.pairs]
    worth = _asking_gain(chance) + _NEW_LABEL * chance * (labels == 0)
    worth *= np.minimum(_UNHEARD + consensus.exposure[questions.clips] + consensus.imported[0][questions.clips], 1)
    worth += _KNOWN_NO * ((labels < 0) & (np.append(consensus.support, 0)[questions.pairs] < 0))
    first = np.flatnonzero(new_tags[questions.tags] & (questions.origins > 0))
    # News first: a clip that nobody has heard, and among those the likeliest.
    promise = questions.probabilities[first] + (consensus.exposure[questions.clips[first]] == 0)
    first = first[np.lexsort((-promise, questions.tags[first]))]
    starts = run_starts(questions.tags[first])
    rank = np.arange(len(first)) - np.flatnonzero(starts)[starts.cumsum() - 1]
    worth[first] += np.where(rank < _NEW_TAG_QUESTIONS, _NEW_TAG * (1 + 1 / (1 + rank)), 0)
    return questions._replace(worth=worth).take(np.lexsort((-worth, questions.clips)))


def _asking_gain(chance: Reals) -> Reals:
    """The error that two answers are expected to remove."""
    right, wrong, split = ACCURACY**2, (1 - ACCURACY) ** 2, 2 * ACCURACY * (1 - ACCURACY)
    true, false = chance, 1 - chance
    left = _error(true * right, false * wrong) + _error(true * wrong, false * right)
    return np.asarray((1 - split) * _error(true, false) - left)


def _listening_gain(estimates: Floats, salience: Reals, slips: Reals) -> Reals:
    """For each clip, the error that one more description is expected to remove."""
    if_true, if_false = (-np.expm1(-rate).astype(np.float32) for rate in (salience + slips, slips))
    true, false = estimates, 1 - estimates
    left = _error(true * if_true, false * if_false) + _error(true * (1 - if_true), false * (1 - if_false))
    return np.asarray(np.maximum(_error(true, false) - left, 0).sum(axis=1, dtype=np.float64))


def _error(true: np.ndarray, false: np.ndarray) -> np.ndarray:
    """For one outcome, from the chances that it comes with a true and with a false tag.

    Mostly the chance of deciding wrongly. The variance joins in, as evidence that flips nothing yet is not worthless.
    """
    return np.asarray(_FLIPS * np.minimum(true, false) + (1 - _FLIPS) * true * false / (true + false + 1e-9))
