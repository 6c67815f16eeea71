"""Between people and the audio model: what the model is trained on, and the best estimate that joins the two.

The model is trained on people's evidence alone. Its affinity for a clip comes from a fit without that clip, so it can
serve as the prior for the clip's own evidence without counting anything twice. People mention only part of what is
true, so the affinities are first recalibrated, to whatever makes the evidence most likely. Tags also speak for each
other: hearing more "rap" than the audio foretold raises "hip hop".
"""

import numpy as np
from scipy.special import logit as exact_logit

from earmark.engine.arrays import Floats, Indices, Mask, logit, sample_rows, sigmoid
from earmark.engine.consensus import Consensus
from earmark.engine.consensus.testimony import totals

_UNCONFIRMED_EXAMPLES = 5  # with no label yet, a tag needs this many likely clips, from two people, to be learnt
_COMMON_EXAMPLES = 10
_FITTED_PAIRS = 1_000_000
_PASSES = 12
_TIED_TAGS = 100
_SHIFT_PRECISION, _SLOPE_PRECISION, _TIE_PRECISION = 4.0, 30.0, 3.0


def learnable_tags(consensus: Consensus, most: int) -> Indices:
    """Ascending. One person's word spreads nowhere."""
    count, voices = len(consensus.rates), consensus.voices
    labels = totals(consensus.tags, consensus.labels > 0, count)
    likely = totals(consensus.tags, (consensus.confidence > 0.5) & (consensus.yes > 0), count)
    for_it = (voices.answers > 0) & (voices.weights > 0)
    tags, players = consensus.tags[consensus.voice_pairs[for_it]], voices.players[for_it]
    someone = np.zeros(count, np.intp)
    someone[tags] = players
    several = totals(tags, players != someone[tags], count) > 0
    usable = np.flatnonzero((labels > 0) | (several & (likely >= _UNCONFIRMED_EXAMPLES)))
    return np.sort(usable[np.argsort(-(labels + likely)[usable], kind="stable")[:most]])


def training_labels(consensus: Consensus, clips: Indices, tags: Indices) -> tuple[Mask, Floats]:
    """Which of these ascending clips have evidence, and a row of people's probabilities for each that has."""
    pairs, rows, columns = consensus.within(clips, tags)
    labelled = np.zeros(len(clips), bool)
    labelled[rows[consensus.sources[pairs] > 0]] = True
    described = clips[labelled]
    # An unmentioned common tag may well be true. For a rare one, that small chance would outweigh its examples.
    rates = np.clip(consensus.rates[tags], 1e-6, 1)
    common = totals(columns, consensus.confidence[pairs] > 0.5, len(tags)) >= _COMMON_EXAMPLES
    labels = sigmoid(exact_logit(rates).astype(np.float32) + consensus.silence(described, tags)) * common
    imported_clips, imported_tags = consensus.imported
    labels[np.ix_(imported_clips[described], imported_tags[tags])] = 0
    kept = labelled[rows]
    labels[(labelled.cumsum() - 1)[rows[kept]], columns[kept]] = consensus.confidence[pairs[kept]]
    return labelled, labels


def fit_join(consensus: Consensus, clips: Indices, tags: Indices, affinities: Floats) -> Floats:
    """(tags, 2 + tags). `affinities` is (clips, tags), held out.

    A tag's row holds a slope and a shift for the log-odds of its affinity, and then its ties: the log-odds that each
    other tag gains when people's evidence raises this one's probability by 1.
    """
    rows = sample_rows(len(clips), max(_FITTED_PAIRS // len(tags), 100))
    scores, evidence = logit(affinities[rows]), consensus.evidence_table(clips[rows], tags)
    calibration = _calibration(scores, evidence)
    prior = scores * calibration[:, 0] + calibration[:, 1]
    common = np.argsort(-sigmoid(prior + evidence).sum(axis=0))[:_TIED_TAGS]
    ties = np.zeros((len(tags), len(tags)), np.float32)
    ties[np.ix_(common, common)] = _ties(prior[:, common], evidence[:, common])
    return np.hstack([calibration, ties])


def best_estimate(consensus: Consensus, clips: Indices, tags: Indices, affinities: Floats, join: Floats) -> Floats:
    """(clips, tags): the probability from the audio and from people together."""
    prior = logit(affinities) * join[:, 0] + join[:, 1]
    log_odds = prior + consensus.evidence_table(clips, tags)
    tied = np.flatnonzero(join[:, 2:].any(axis=0))
    log_odds[:, tied] += (sigmoid(log_odds[:, tied]) - sigmoid(prior[:, tied])) @ join[np.ix_(tied, 2 + tied)]
    return sigmoid(log_odds)


def join_among(join: Floats, kept: Mask) -> Floats:
    return join[np.ix_(kept, np.append([True, True], kept))]


def _slopes(log_odds: Floats, evidence: Floats) -> tuple[Floats, Floats]:
    """The first and second derivatives of the evidence's log-likelihood by the prior's log-odds, the second negated."""
    prior, posterior = sigmoid(log_odds), sigmoid(log_odds + evidence)
    # Between the curvature of EM, which is slow, and the observed one, which may be negative.
    curvature = np.maximum(prior * (1 - prior) - 0.5 * posterior * (1 - posterior), 0) * (evidence != 0)
    return posterior - prior, curvature


def _calibration(scores: Floats, evidence: Floats) -> Floats:
    """One slope for all tags and a shift for each, by Newton's method."""
    centre = scores.mean(axis=0)
    scores = scores - centre
    slope, shift = 1.0, np.zeros(len(centre), np.float32)
    for _ in range(_PASSES):
        surprise, curvature = _slopes(slope * scores + centre + shift, evidence)
        pull = surprise.sum(axis=0) - _SHIFT_PRECISION * (shift - 0.9 * shift.mean())
        flat, cross = curvature.sum(axis=0) + _SHIFT_PRECISION, (curvature * scores).sum(axis=0)
        tilt = np.vdot(surprise, scores) - _SLOPE_PRECISION * (slope - 1) - cross @ (pull / flat)
        steep = np.vdot(curvature * scores, scores) + _SLOPE_PRECISION - cross @ (cross / flat)
        step = float(np.clip(tilt / steep, max(-0.3, 0.3 - slope), 0.3))
        slope += step
        shift += np.clip((pull - cross * step) / flat, -0.5, 0.5)
    return np.stack([np.full(len(centre), slope), centre * (1 - slope) + shift], axis=1, dtype=np.float32)


def _ties(prior: Floats, evidence: Floats) -> Floats:
    """Symmetric weights, by damped steps that treat each weight alone."""
    news = sigmoid(prior + evidence) - sigmoid(prior)
    ties = np.zeros((prior.shape[1],) * 2, np.float32)
    # Tags that always come together would all step at once, and overshoot by their number.
    reach = np.abs(news) * np.maximum(np.abs(news).sum(axis=1, keepdims=True) / 2, np.abs(news))
    for _ in range(_PASSES):
        surprise, curvature = _slopes(prior + news @ ties, evidence)
        pull, flat = news.T @ surprise, reach.T @ curvature
        ties += np.clip((pull + pull.T - _TIE_PRECISION * ties) / (flat + flat.T + _TIE_PRECISION), -0.5, 0.5)
        np.fill_diagonal(ties, 0)
    return ties
