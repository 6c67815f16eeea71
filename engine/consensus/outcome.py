"""What the consensus concludes, and the rule that turns a probability into a label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from earmark.engine.arrays import Floats, Indices, Mask
from earmark.engine.consensus.descriptions import LOUDEST_SILENCE
from earmark.engine.consensus.testimony import Reals, Source, find, totals
from earmark.engine.consensus.voices import Voices

LABEL_CONFIDENCE, LABEL_PEOPLE = 0.6, 2
KNOWN_CONFIDENCE, KNOWN_VOICES = 0.97, 2.5  # three people, of whom one may have been less than independent
MISSING_FROM_IMPORT = 1.5  # in log-odds: an imported list names about three quarters of the tags that fit


@dataclass(frozen=True)
class Players:
    """By player."""

    answers: Reals
    sensitivity: Reals
    specificity: Reals
    strengths: Reals
    """(players, 2): the log-odds that a no and a yes add."""
    typed: Reals
    precision: Reals


@dataclass(frozen=True)
class Consensus:
    """The first block is by pair: each clip and tag that has more evidence than silence, by clip and then tag."""

    clips: Indices
    tags: Indices
    log_odds: Reals
    """From people's evidence alone."""
    evidence: Reals
    """The part of that which is no prior: the log-odds to add to another one, such as the audio's."""
    yes: Indices
    no: Indices
    """How many people said so."""
    support: Reals
    """The weight of the yeses less that of the noes, where they all agree; else 0."""
    trusted: Indices
    """1 or -1 where an import or a researcher says so."""
    sources: Indices
    """A bit for each `Source` that spoke. 0 where there is only a guess, or the echo of a stand-in."""

    voices: Voices
    voice_pairs: Indices
    players: Players

    exposure: Reals
    """By clip: the attention that it has had, in describing listens."""
    salience: Reals
    slips: Reals
    rates: Reals
    """By tag: the rate at which a listener types it where it fits, and anywhere; the share of clips that it fits."""

    @cached_property
    def confidence(self) -> Reals:
        return np.asarray(expit(self.log_odds))

    @cached_property
    def labels(self) -> Indices:
        """1 for yes, -1 for no, 0 for unsure. It takes two people who said so, or a trusted source."""
        yes = (self.confidence >= LABEL_CONFIDENCE) & ((self.yes >= LABEL_PEOPLE) | (self.trusted > 0))
        no = (self.confidence <= 1 - LABEL_CONFIDENCE) & ((self.no >= LABEL_PEOPLE) | (self.trusted < 0))
        return yes.astype(np.intp) - no

    @cached_property
    def known(self) -> Indices:
        """The labels that are sure enough to check players against."""
        vouched = (self.trusted == self.labels) | (self.support * self.labels >= KNOWN_VOICES)
        return np.where(vouched & (np.abs(self.confidence - 0.5) >= KNOWN_CONFIDENCE - 0.5), self.labels, 0)

    @cached_property
    def imported(self) -> tuple[Mask, Mask]:
        """The clips and the tags that an import says yes of."""
        listed = self.came_from(Source.IMPORTED) & (self.trusted > 0)
        return totals(self.clips, listed, len(self.exposure)) > 0, totals(self.tags, listed, len(self.rates)) > 0

    def came_from(self, *sources: Source) -> Mask:
        return np.asarray(self.sources & sum(1 << source for source in sources) > 0)

    def within(self, clips: Indices, tags: Indices) -> tuple[Indices, Indices, Indices]:
        """The pairs that lie in a table of these ascending clips and tags, with their rows and columns."""
        rows, columns = find(clips, self.clips), find(tags, self.tags)
        pairs = np.flatnonzero((rows >= 0) & (columns >= 0))
        return pairs, rows[pairs], columns[pairs]

    def silence(self, clips: Indices, tags: Indices) -> Floats:
        """(clips, tags): the log-odds that it adds when nobody mentions the tag."""
        silence = np.outer(self.exposure[clips].astype(np.float32), self.salience[tags].astype(np.float32))
        imported_clips, imported_tags = self.imported
        silence += np.outer(imported_clips[clips] * np.float32(MISSING_FROM_IMPORT), imported_tags[tags])
        return -np.minimum(silence, np.float32(LOUDEST_SILENCE))

    def evidence_table(self, clips: Indices, tags: Indices) -> Floats:
        """(clips, tags): `evidence` for every pair."""
        table = self.silence(clips, tags)
        pairs, rows, columns = self.within(clips, tags)
        table[rows, columns] = self.evidence[pairs]
        return table
