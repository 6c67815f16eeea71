"""The consensus of one snapshot, reduced to what an export needs.

Fitting it is the peak of an export's memory, so nothing else that is large is held meanwhile, and little is kept after.
"""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Mask
from earmark.engine.audit import Precision, audit
from earmark.engine.consensus import Listens, Source, Words, fit_consensus
from earmark.engine.consensus.choices import questions_of
from earmark.engine.consensus.testimony import Reals
from earmark.engine.consensus.voices import Sizes
from earmark.server.store import Connection, statements
from earmark.server.store.arrays import narrow
from earmark.server.store.clips import clip_room

Ids = NDArray[np.signedinteger[Any]]  # of any width


class Labels(NamedTuple):
    """By clip and then tag. Here and in the rest of an export, clips, tags and players are row ids."""

    clips: Ids
    tags: Ids
    labels: Ids
    """1 for yes, -1 for no, 0 for unsure."""
    confidence: Reals
    sources: Ids
    """A bit for each `Source`."""
    yes: Ids
    no: Ids


class Votes(NamedTuple):
    """The words that players gave, oldest first."""

    clips: Ids
    tags: Ids
    players: Ids
    answers: Ids
    sources: Ids
    echoes: Mask
    counted: Mask
    """Whether it is the one yes or no of its player that the consensus heard on the clip and tag."""
    questions: Ids
    """From 1, the forced choice that it is its player's last answer to; else 0."""

    def take(self, rows: Mask) -> "Votes":
        return Votes._make(column[rows] for column in self)

    @property
    def imported(self) -> Mask:
        return np.isin(self.sources, (Source.VOTES, Source.CHOICE))


class Weighed(NamedTuple):
    labels: Labels
    votes: Votes
    heard: Mask
    """For each word that a player gave, whether its source was chosen."""
    audit: Precision | None


def weigh(connection: Connection, sources: Sequence[str]) -> Weighed:
    """From these sources alone, or else from all."""
    words, listens, heard = _evidence(connection, [Source[name.upper()] for name in sources] or list(Source))
    found = fit_consensus(words, listens, clips=clip_room(connection), tags=len(statements.tags_in_force(connection)))
    labels = Labels(
        narrow(found.clips),
        narrow(found.tags),
        narrow(found.labels),
        found.confidence,
        narrow(found.sources),
        narrow(found.yes),
        narrow(found.no),
    )
    counted = np.zeros(len(words), bool)
    counted[found.voices.rows] = (found.voices.weights > 0) & (found.voices.answers != 0)
    precision = audit(found, words).overall
    del found
    questions = _forced_choices(words, counted)
    votes = Votes(
        narrow(words.clips),
        narrow(words.tags),
        narrow(words.players),
        narrow(words.answers),
        narrow(words.sources),
        words.echoes > 0,
        counted | (questions > 0),
        questions,
    )
    return Weighed(labels, votes.take(words.players >= 0), heard, precision)


def _evidence(connection: Connection, sources: list[Source]) -> tuple[Words, Listens | None, Mask]:
    words, listens = statements.Statements().load(connection)
    chosen = np.isin(words.sources, sources)
    # Copies, which free the larger block that the columns were read into. A constant column needs one number.
    columns = {}
    for field in fields(words):
        column = getattr(words, field.name)[chosen]
        constant = field.name != "clips" and len(column) and column.min() == column.max()
        columns[field.name] = column[0] if constant else column
    return Words(**columns), listens if Source.TYPED in sources else None, chosen[words.players >= 0]


def _forced_choices(words: Words, voiced: Mask) -> Ids:
    questions, rows = np.zeros(len(words), np.int32), np.flatnonzero(words.sources == Source.CHOICE)
    if len(rows):
        sizes = Sizes(*(int(column.max()) + 1 for column in (words.clips, words.tags, words.players)))
        choices = words if len(rows) == len(words) else words.take(rows)
        asked = (rows[question][::-1] for question in questions_of(choices, sizes))
        # The consensus hears a question with one option, or with too many, as plain answers.
        for number, own in enumerate((own for own in asked if not voiced[own].any()), 1):
            lasts = np.unique(words.clips[own] * sizes.players + words.players[own], return_index=True)[1]
            questions[own[lasts]] = number
    return questions
