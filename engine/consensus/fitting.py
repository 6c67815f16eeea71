"""Expectation-maximisation over all kinds of evidence: the truth teaches each part its rates, and they the truth.

A pair's prior depends on how it came up. One that somebody typed starts at its tag's base rate. One that people were
only asked about starts at the share of such questions that turn out true, since questions are not drawn evenly.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.answers import Answers
from earmark.engine.consensus.choices import MOST_OPTIONS, Chosen, fit_choice, questions_of
from earmark.engine.consensus.descriptions import Descriptions
from earmark.engine.consensus.guesses import Guesses, readings_of
from earmark.engine.consensus.outcome import Consensus, Players
from earmark.engine.consensus.testimony import Company, Listens, Reals, Source, Words, run_starts, totals
from earmark.engine.consensus.voices import Sizes, Voices, voices_of

IMPORTED, CERTAIN = 6.0, 14.0  # log-odds. Several good listeners can overturn an import, and nobody a researcher.
ECHO = 0.5  # the weight of an echoed no, and of any echo toward a known answer
WON = 0.15  # what winning a round with a person adds to a typed tag, and losing takes, beside what the guesses say
_ASKED_RATE, _ASKED_PAIRS, _TAG_PAIRS = 0.5, 40.0, 30.0
_OUTWEIGHS = 3.0
_PASSES, _SETTLED = 20, 1e-4


def fit_consensus(words: Words, listens: Listens | None = None, *, clips: int = 0, tags: int = 0) -> Consensus:
    """`clips` and `tags` size the results that are by clip or by tag, where some have no evidence."""
    listens = Listens.none() if listens is None else listens
    sizes = Sizes(
        _room(clips, words.clips, listens.clips),
        _room(tags, words.tags),
        _room(0, words.players, words.partners, listens.players),
    )
    words, row_numbers, chosen = _without_choices(words, sizes)
    voices, readings = voices_of(words, sizes), readings_of(words, listens, sizes)
    keys, pairs = _pairs(voices.keys, [readings.keys[readings.keys >= 0], *(choice.keys for choice in chosen)])
    tally = _Tally(keys, pairs, voices, chosen, sizes)
    is_answer = tally.counted & ~tally.typed
    rows = slice(None) if is_answer.all() else is_answer
    shape = (len(keys), sizes.players)
    answers = Answers(pairs[rows], voices.players[rows], voices.answers[rows] > 0, tally.weights[rows], shape)
    descriptions = guesses = None
    if tally.typed.any():
        showing = (words.sources == Source.TYPED) & (words.echoes == 0) & (words.partners >= 0)
        shown = totals(words.partners[showing], None, sizes.players)
        descriptions = Descriptions(keys, voices, pairs, tally.typed, _heard(words, listens, sizes), shown, sizes)
        won = words.outcomes[voices.rows] * (words.companies[voices.rows] != Company.STAND_IN)
        tally.settled += WON * totals(pairs, won * voices.weights * tally.typed, len(keys))
    if len(readings.keys):
        guesses = Guesses(readings, keys, voices.keys * (sizes.players + 2) + voices.players, sizes.players)
    log_odds, evidence = _Fitting(tally, answers, descriptions, guesses).run()

    by_tag, by_player = np.zeros(sizes.tags), np.zeros(sizes.players)
    typing = (descriptions.typed, descriptions.precision(expit(log_odds))) if descriptions else (by_player, by_player)
    return Consensus(
        tally.clips,
        tally.tags,
        log_odds,
        evidence,
        tally.yes,
        tally.no,
        tally.support,
        tally.trusted,
        tally.sources,
        voices if row_numbers is None else replace(voices, rows=row_numbers[voices.rows]),
        pairs,
        Players(answers.given, answers.sensitivity, answers.specificity, answers.strengths(), *typing),
        descriptions.exposure if descriptions else np.zeros(sizes.clips),
        descriptions.salience if descriptions else by_tag,
        descriptions.slips if descriptions else by_tag,
        descriptions.rates if descriptions else by_tag,
    )


def _room(least: int, *columns: Indices) -> int:
    varying = (column if column.strides[0] else column[:1] for column in columns)
    return max(least, 1, *(int(column.max(initial=0)) + 1 for column in varying))


def _without_choices(words: Words, sizes: Sizes) -> tuple[Words, Indices | None, list[Chosen]]:
    """The other words, their row numbers if any were taken out, and what the choices come to."""
    is_choice = words.sources == Source.CHOICE
    if not is_choice.any():
        return words, None, []
    rows, chosen = np.flatnonzero(is_choice), []
    choices = words if is_choice.all() else words.take(rows)
    for question in questions_of(choices, sizes):
        if 1 < np.count_nonzero(np.bincount(choices.tags[question])) <= MOST_OPTIONS:
            chosen.append(fit_choice(choices.clips[question], choices.tags[question], choices.players[question], sizes))
        else:
            is_choice[rows[question]] = False
    others = np.flatnonzero(~is_choice)
    return words.take(others), others, chosen


def _pairs(spoken: Indices, more: list[Indices]) -> tuple[Indices, Indices]:
    """All pairs' keys, ascending, and each voice's place among them."""
    firsts = np.flatnonzero(run_starts(spoken))
    keys, places = spoken[firsts], np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(spoken)))
    if not any(map(len, more)):
        return keys, places
    joined = np.sort(np.concatenate([keys, *more]), kind="stable")
    joined = joined[run_starts(joined)]
    return joined, np.searchsorted(joined, keys)[places]


def _heard(words: Words, listens: Listens, sizes: Sizes) -> Indices:
    """Who described which clip, once each."""
    typed = words.sources == Source.TYPED
    seats = [listens.clips * sizes.players + listens.players, (words.clips * sizes.players + words.players)[typed]]
    ordered = np.sort(np.concatenate(seats))
    return ordered[run_starts(ordered)]


class _Tally:
    """All that can be counted for each pair before anything is learnt."""

    def __init__(self, keys: Indices, pairs: Indices, voices: Voices, chosen: list[Chosen], sizes: Sizes) -> None:
        count, self.tag_count = len(keys), sizes.tags
        self.clips, self.tags = np.divmod(keys, sizes.tags)
        heeded, people = voices.weights > 0, voices.players < sizes.players
        self.weights = (
            np.where(voices.echoes, ECHO * voices.weights, voices.weights) if voices.echoes.any() else voices.weights
        )
        self.counted: Mask = heeded & people & (voices.answers != 0)
        self.typed: Mask = heeded & (voices.sources == int(Source.TYPED)) & (voices.answers > 0)
        cells = pairs * 3  # for each pair: what is not counted, the noes and the yeses
        cells += self.counted * (1 + (voices.answers > 0).view(np.int8))
        _, self.no, self.yes = np.bincount(cells, minlength=3 * count).reshape(-1, 3).T.copy()
        _, against, support = totals(cells, self.weights, 3 * count).reshape(-1, 3).T
        self.sources, self.trusted = np.zeros(count, np.intp), np.zeros(count, np.intp)
        if len(pairs):
            firsts = np.flatnonzero(run_starts(pairs))
            self.sources[pairs[firsts]] = np.bitwise_or.reduceat(heeded.view(np.uint8) << voices.sources, firsts)
        self.settled = np.zeros(count)  # evidence that is not learnt here
        self.own_prior = np.full(count, np.nan)
        for choice in chosen:
            places = slice(None) if len(choice.keys) == count else np.searchsorted(keys, choice.keys)
            self.own_prior[places] = choice.prior
            self.settled[places] += choice.evidence
            self.yes[places] += choice.yes.astype(np.intp)
            self.no[places] += choice.no.astype(np.intp)
            self.sources[places] |= 1 << Source.CHOICE
            support[places] += choice.yes
            against[places] += choice.no
        self.support = np.where(support * against == 0, support - against, 0)
        self.certain = np.zeros(count, bool)
        for speaker, log_odds in ((sizes.players, IMPORTED), (sizes.players + 1, CERTAIN)):
            said = np.flatnonzero(~people)
            said = said[voices.players[said] == speaker]
            self.trusted[pairs[said]] = voices.answers[said]
            self.own_prior[pairs[said]] = log_odds * voices.answers[said]
            self.certain[pairs[said]] = log_odds == CERTAIN
        is_typed = totals(pairs[self.typed], None, count) > 0
        self.asked: Mask = (self.sources > 0) & ~is_typed & np.isnan(self.own_prior)
        self.described: Mask = ~self.asked & np.isnan(self.own_prior)


@dataclass
class _Fitting:
    tally: _Tally
    answers: Answers
    descriptions: Descriptions | None
    guesses: Guesses | None

    def run(self) -> tuple[Reals, Reals]:
        """Each pair's log-odds, and its evidence."""
        tally = self.tally
        asked, described = np.flatnonzero(tally.asked), np.flatnonzero(tally.described)
        asked_tags, described_tags = tally.tags[asked], tally.tags[described]
        asked_counts = totals(asked_tags, None, tally.tag_count)
        prior, truth = np.nan_to_num(tally.own_prior), np.zeros(len(tally.tags))
        silence, certain = np.zeros(len(prior)), np.flatnonzero(tally.certain)
        if not tally.counted.any():  # only choices and trusted words: there is nothing to learn
            return self._concluded(prior, np.where(tally.certain, 0, tally.settled), silence)
        for number in range(_PASSES):
            evidence = tally.settled + self.answers.evidence()
            if self.guesses:
                evidence += self.guesses.evidence()
            if self.descriptions:
                evidence += self.descriptions.evidence()
                silence = self.descriptions.silence()
                prior[described] = logit(self.descriptions.rates)[described_tags] + silence[described]
            evidence[certain] = 0
            log_odds = prior + evidence
            truth, before = expit(log_odds), truth
            if np.abs(truth - before).sum() <= _SETTLED * len(truth):
                break
            self.answers.learn(truth)
            if self.descriptions:
                # Questions are picked from the unmentioned pairs for being likely, so they are no sample of those.
                unasked = truth.copy()
                unasked[asked] = expit(logit(self.descriptions.rates)[asked_tags] + silence[asked])
                self.descriptions.learn(unasked)
            if self.guesses and number % 2 == 0:  # the dearest part, and the quickest to settle
                self.guesses.learn(log_odds)
            true = totals(asked_tags, truth[asked], tally.tag_count)
            usual = (true.sum() + _ASKED_RATE * _ASKED_PAIRS) / (len(asked) + _ASKED_PAIRS)
            prior[asked] = logit((true + usual * _TAG_PAIRS) / (asked_counts + _TAG_PAIRS))[asked_tags]
        return self._concluded(log_odds - evidence, evidence, silence)

    def _concluded(self, prior: Reals, evidence: Reals, silence: Reals) -> tuple[Reals, Reals]:
        # To whoever brings a prior of their own, silence is evidence, and so is a trusted word: enough to outweigh it.
        trusted = self.tally.trusted
        return prior + evidence, evidence + np.where(trusted != 0, prior + _OUTWEIGHS * trusted, silence)
