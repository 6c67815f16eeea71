"""Typed tags, and silence about a tag.

A listener thinks of a true tag at the rate `attention[player] * salience[tag]`, and of any tag, true or not, at the
rate `sloppiness[player] * slips[tag]`; the tag is typed if they think of it at all. So a typed tag is strong evidence
from someone who seldom slips, and silence is weak evidence, the weaker the less a tag is typed when it fits. Someone
who types junk ends with no attention, and neither their words nor their silence move anything.

A tag that the partner has shown is also copied, true or not, at a rate of the player's own. That is the discount
on an echo: steep for a copycat, slight for someone who never repeats a tag that does not fit.

All rates are gamma-Poisson estimates. The pairs that nobody mentioned are never listed: they enter as sums over clips
that have had about the same attention.
"""

import numpy as np
from scipy.special import expit, logit

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.testimony import Reals, find, totals
from earmark.engine.consensus.voices import Sizes, Voices

LOUDEST_SILENCE = 3.0  # in log-odds, however many listened
# Agreement alone cannot tell a few tags that all hear, among many slips, from many tags that each hears now and then.
# This settles it: most of what the middling player types is true.
MOST_SLIP_SHARE = 0.3
_USUAL_SALIENCE, _USUAL_SLIP_SHARE, _USUAL_COPYING = 0.45, 0.25, 0.15
# How firmly each rate is believed to be the usual one, in typed tags.
_ATTENTION, _SLOPPINESS, _HABIT, _SALIENCE, _SLIPS, _CROWD = 3.0, 2.0, 3.0, 30.0, 10.0, 30.0
_UNSEEN_LISTENS = 30  # in a campaign's first minutes, two listens cannot show that a tag is a common slip
_RATE_YES, _RATE_CLIPS = 0.3, 8.0  # before any data, a tag fits about one clip in 25
_LEVELS = 24


class Descriptions:
    def __init__(
        self, keys: Indices, voices: Voices, pairs: Indices, typed: Mask, heard: Indices, shown: Reals, sizes: Sizes
    ) -> None:
        """`keys` are the pairs, and `pairs` each voice's place among them. `heard` is clip * players + player.

        `shown` is how many tags each player has been shown by people.
        """
        self._sizes = sizes
        self._clips, self._tags = np.divmod(keys, sizes.tags)
        self._heard_clips, self._hearers = np.divmod(heard, sizes.players)
        self._pairs, self._players, self._weights = pairs[typed], voices.players[typed], voices.weights[typed]
        self._typed_tags, self._echoes, self._shown = self._tags[self._pairs], voices.echoes[typed], shown
        habits = self._players * sizes.tags + self._typed_tags
        self._habits = np.unique(habits, return_inverse=True)[1]
        # Whoever has a word on a pair is not silent about it, whatever the word.
        people = voices.players < sizes.players
        broke = people & (find(heard, self._clips[pairs] * sizes.players + voices.players) >= 0)
        self._broken_pairs, self._breakers = pairs[broke], voices.players[broke]
        self.listens = totals(self._hearers, None, sizes.players)
        self.typed = totals(self._players, self._weights, sizes.players)
        self._uses = totals(self._typed_tags, self._weights, sizes.tags)
        self._used = np.flatnonzero(self._uses)
        self._described = np.unique(self._heard_clips)
        self._is_described = totals(self._heard_clips, None, sizes.clips)[self._clips] > 0

        self.attention, self.sloppiness = np.ones(sizes.players), np.ones(sizes.players)
        self.salience = np.where(self._uses > 0, _USUAL_SALIENCE, 0.0)
        self._slip_law = np.array([np.log(_USUAL_SLIP_SHARE), 0.8])
        self.slips = self._expected_slips() / (len(heard) + _UNSEEN_LISTENS)
        self._copy_rates = _USUAL_COPYING * self._echoes
        self._slip_rates = self.slips[self._typed_tags] + self._copy_rates
        self.exposure = totals(self._heard_clips, None, sizes.clips)
        fitting = (1 - _USUAL_SLIP_SHARE) * totals(self._tags[np.unique(self._pairs)], None, sizes.tags)
        self.rates = self._rate_of(
            fitting / -np.expm1(-_USUAL_SALIENCE * len(heard) / max(len(self._described), 1) - 1e-9)
        )

    def silence(self) -> Reals:
        """For each pair, the log-odds added by those who described the clip and said nothing of the tag."""
        spoke = totals(self._broken_pairs, self.attention[self._breakers], len(self._clips))
        return -np.minimum((self.exposure[self._clips] - spoke) * self.salience[self._tags], LOUDEST_SILENCE)

    def evidence(self) -> Reals:
        """For each pair, the log-odds added by those who typed it."""
        thought = self.attention[self._players] * self.salience[self._typed_tags]
        strength = np.log(np.expm1(-thought - self._slip_rates) / np.expm1(-self._slip_rates))
        return totals(self._pairs, self._weights * strength, len(self._clips))

    def learn(self, truth: Reals) -> None:
        sizes, chance = self._sizes, truth[self._pairs]
        thought, slip = self.attention[self._players] * self.salience[self._typed_tags], self._slip_rates
        if_true = self._weights * chance / -np.expm1(-thought - slip)
        hits, slips = if_true * thought, slip * (if_true + self._weights * (1 - chance) / -np.expm1(-slip))
        true_clips, exposed, salient = self._true_pairs(truth)

        self.rates = self._rate_of(true_clips)
        usual = (hits.sum() + _CROWD) / (exposed[self._used].sum() + _CROWD / _USUAL_SALIENCE)
        salience = (totals(self._typed_tags, hits, sizes.tags) + _SALIENCE) / (exposed + _SALIENCE / usual)
        self.salience = np.where(self._uses > 0, salience, 0.0)
        chances = totals(self._hearers, salient[self._heard_clips], sizes.players)
        self.attention = (totals(self._players, hits, sizes.players) + _ATTENTION) / (chances + _ATTENTION)
        self.exposure = totals(self._heard_clips, self.attention[self._hearers], sizes.clips)
        copies = slips * self._copy_rates / slip
        copied = totals(self._players, copies, sizes.players)
        usual = (copied.sum() + _USUAL_COPYING * _CROWD) / (self._shown.sum() + _CROWD)
        self._copy_rates = ((copied + usual * _CROWD) / (self._shown + _CROWD))[self._players] * self._echoes
        self._learn_slips(slips - copies)

    def precision(self, truth: Reals) -> Reals:
        """The share of each player's typed tags that is true, drawn toward the usual."""
        true = totals(self._players, self._weights * truth[self._pairs], self._sizes.players)
        return (true + 2 * (1 - _USUAL_SLIP_SHARE)) / (self.typed + 2)

    def _rate_of(self, true_clips: Reals) -> Reals:
        return np.minimum((true_clips + _RATE_YES) / (len(self._described) + _RATE_CLIPS), 0.9)

    def _true_pairs(self, truth: Reals) -> tuple[Reals, Reals, Reals]:
        """Over all described clips: each tag's true pairs, their summed exposure, and each clip's true salience."""
        sizes, used = self._sizes, self._used
        exposure = self.exposure[self._described]
        level = np.zeros(sizes.clips, np.intp)
        level[self._described] = np.minimum(np.sqrt(exposure) * (_LEVELS / 4), _LEVELS - 1)
        members, exposures = (totals(level[self._described], values, _LEVELS) for values in (None, exposure))
        silence = np.minimum(np.outer(exposures / np.maximum(members, 1), self.salience[used]), LOUDEST_SILENCE)
        unmentioned = np.zeros((_LEVELS, sizes.tags))
        unmentioned[:, used] = expit(logit(self.rates[used]) - silence)
        surplus = (truth - unmentioned[level[self._clips], self._tags]) * self._is_described
        return (
            members @ unmentioned + totals(self._tags, surplus, sizes.tags),
            exposures @ unmentioned + totals(self._tags, surplus * self.exposure[self._clips], sizes.tags),
            (unmentioned @ self.salience)[level]
            + totals(self._clips, surplus * self.salience[self._tags], sizes.clips),
        )

    def _expected_slips(self) -> Reals:
        """Slips grow as a power of a tag's uses: from 0, if all tags are mistaken evenly, to 1."""
        return np.asarray(np.exp(self._slip_law[0]) * np.maximum(self._uses, 1) ** self._slip_law[1] * (self._uses > 0))

    def _learn_slips(self, slips: Reals) -> None:
        sizes, used = self._sizes, self._used
        by_tag = totals(self._typed_tags, slips, sizes.tags)
        design, expected = (
            np.stack([np.ones(len(used)), np.log(np.maximum(self._uses[used], 1))]),
            self._expected_slips(),
        )
        # One Newton step of a negative binomial regression, drawn toward where the law started.
        firmness, damped = np.diag([3.0, 10.0]), _SLIPS / (_SLIPS + expected[used])
        start = np.array([np.log(_USUAL_SLIP_SHARE), 0.8])
        gradient = design @ ((by_tag - expected)[used] * damped) - firmness @ (self._slip_law - start)
        curvature = (design * (np.maximum(by_tag, expected)[used] * damped)) @ design.T + firmness
        self._slip_law += np.linalg.solve(curvature, gradient)
        expected = self._expected_slips()
        exposure = self.listens @ self.sloppiness + _UNSEEN_LISTENS
        self.slips = expected * (by_tag + _SLIPS) / (expected + _SLIPS) / exposure
        self.slips *= min(1, MOST_SLIP_SHARE * self._uses.sum() / self.listens.sum() / self.slips.sum())
        by_player = totals(self._players, slips, sizes.players)
        self.sloppiness = (by_player + _SLOPPINESS) / (self.listens * self.slips.sum() + _SLOPPINESS)
        self.sloppiness /= np.quantile(self.sloppiness, 0.5, weights=self.listens, method="inverted_cdf")
        # A player's pet tag, or two colluders' code word, is a slip that their other uses of it give away.
        usual = self.sloppiness[self._players] * self.slips[self._typed_tags]
        elsewhere = np.bincount(self._habits, slips)[self._habits] - slips
        rates = usual * (elsewhere + _HABIT) / (usual * (self.listens[self._players] - 1) + _HABIT)
        self._slip_rates = np.maximum(rates, 1e-9) + self._copy_rates
