"""A campaign at one moment, with the filters applied: what every format is written from.

The labels are worked out here from the snapshot's own evidence, never read from the labels table. So they are never
stale, agree with the votes beside them, and do not depend on when learning ran.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Indices, Mask
from earmark.engine.audit import Precision, audit
from earmark.engine.consensus import Source, Words, fit_consensus
from earmark.engine.consensus.choices import questions_of
from earmark.engine.consensus.testimony import Reals
from earmark.engine.consensus.voices import Sizes
from earmark.server.export.options import Options
from earmark.server.export.splits import splits_of
from earmark.server.store import Campaign, Connection, settings, snapshot, statements, tags, verdicts
from earmark.server.store.model import Model

AUDIT = "audit"


class Labels(NamedTuple):
    """By clip and then tag. Here and below, clips and tags are row ids."""

    clips: Indices
    tags: Indices
    labels: Indices
    """1 for yes, -1 for no, 0 for unsure."""
    confidence: Reals
    sources: Indices
    """A bit for each `Source`."""
    yes: Indices
    no: Indices


class Suggestions(NamedTuple):
    clips: Indices
    tags: Indices
    probabilities: Reals
    origins: Indices
    """Places in `earmark.server.store.model.ORIGINS`."""


class Votes(NamedTuple):
    """Oldest first."""

    rows: Indices
    """Places in `Dataset.words`."""
    counted: Mask
    """Whether it is its player's one voice on the clip and tag."""
    circumstances: snapshot.Circumstances


class Dataset:
    """Usable while its connection's transaction lasts. `model` must have been loaded before that began."""

    def __init__(self, campaign: Campaign, connection: Connection, options: Options, model: Model | None) -> None:
        self.campaign, self.connection, self.options, self.model = campaign, connection, options, model
        self.settings = settings.load(connection)
        collection = snapshot.all_clips(connection)
        self.clips = [clip for clip in collection if not clip.retired]
        self.splits = splits_of(collection)[[not clip.retired for clip in collection]]
        self.clip_places = _places([clip.id for clip in self.clips], statements.clip_room(connection))
        self.in_force = statements.tags_in_force(connection)

        words, circumstances, labels, counted, self.audit = self._weigh()
        self.words, self.questions = words, _forced_choices(words, counted)
        counted |= self.questions > 0
        by_players = np.flatnonzero(words.players >= 0)
        kept_votes = self.clip_places[words.clips[by_players]] >= 0
        kept_labels = (labels.sources > 0) & (self.clip_places[labels.clips] >= 0)
        kept_labels &= np.maximum(labels.confidence, 1 - labels.confidence).round(4) >= options.min_confidence
        self._settled = self.keys(labels.clips, labels.tags)[labels.labels != 0]
        if options.audit_only:
            kept_votes &= np.array([text == AUDIT for text in circumstances.texts])[circumstances.records["chosen"]]
            drawn = by_players[kept_votes]
            kept_labels &= np.isin(
                self.keys(labels.clips, labels.tags), self.keys(words.clips[drawn], words.tags[drawn])
            )

        self.clips_by_tag = np.bincount(labels.tags[kept_labels & (labels.labels > 0)], minlength=len(self.in_force))
        self.wanted_tags: Mask = (self.in_force == np.arange(len(self.in_force))) & (
            self.clips_by_tag >= options.min_clips
        )
        kept_labels &= self.wanted_tags[labels.tags]
        kept_votes &= self.wanted_tags[words.tags[by_players]]
        self.labels = Labels._make(column[kept_labels] for column in labels)
        rows = by_players[kept_votes]
        self.votes = Votes(rows, counted[rows], circumstances._replace(records=circumstances.records[kept_votes]))
        self.suggestions = self._open_suggestions()
        self.tags = self._vocabulary()
        self.tag_places = _places([tag.id for tag in self.tags], len(self.in_force))

    def keys(self, clips: Indices, tags: Indices) -> Indices:
        """One number for each pair, ordered as labels are."""
        return clips * len(self.in_force) + tags

    @cached_property
    def pseudonyms(self) -> dict[int, str]:
        return snapshot.pseudonyms(self.connection)

    @cached_property
    def imported_votes(self) -> Mask:
        """By vote: whether it came in a table."""
        return np.isin(self.words.sources[self.votes.rows], (Source.VOTES, Source.CHOICE))

    @cached_property
    def labelled_tags(self) -> list[tags.Tag]:
        """The vocabulary of formats that hold yes labels alone. One person's stray word has no column there."""
        return [tag for tag in self.tags if tag.imported or self.clips_by_tag[tag.id]]

    def spans(self, clips: Indices) -> list[slice]:
        """For each of `self.clips`, its rows in a column of ascending clip ids."""
        ends = np.cumsum(np.bincount(self.clip_places[clips], minlength=len(self.clips))).tolist()
        return list(map(slice, [0, *ends[:-1]], ends))

    def tags_by_clip(self, label: int) -> list[list[str]]:
        """For each of `self.clips`, the names of the tags with this label."""
        chosen = self.labels.labels == label
        names = [self.tags[place].name for place in self.tag_places[self.labels.tags[chosen]].tolist()]
        return [names[span] for span in self.spans(self.labels.clips[chosen])]

    def _weigh(self) -> tuple[Words, snapshot.Circumstances, Labels, Mask, Precision | None]:
        """The words from the chosen sources, their circumstances, their labels, the voices among them, the audit."""
        words, listens = statements.Statements().load(self.connection)
        circumstances = snapshot.circumstances(self.connection)
        if sources := [Source[name.upper()] for name in self.options.sources]:
            chosen = np.isin(words.sources, sources)
            circumstances = circumstances._replace(records=circumstances.records[chosen[words.players >= 0]])
            words = words.take(chosen)
        described = not sources or Source.TYPED in sources
        found = fit_consensus(
            words, listens if described else None, clips=len(self.clip_places), tags=len(self.in_force)
        )
        counted = np.zeros(len(words), bool)
        counted[found.voices.rows[(found.voices.weights > 0) & (found.voices.answers != 0)]] = True
        labels = Labels(found.clips, found.tags, found.labels, found.confidence, found.sources, found.yes, found.no)
        return words, circumstances, labels, counted, audit(found, words).overall

    def _open_suggestions(self) -> Suggestions:
        clips, tags, probabilities, (origins,) = verdicts.stored_suggestions(self.connection)
        kept = (self.clip_places[clips] >= 0) & self.wanted_tags[tags] & ~np.isin(self.keys(clips, tags), self._settled)
        kept &= probabilities >= round(self.options.min_confidence * verdicts.SCALE)
        return Suggestions(clips[kept], tags[kept], probabilities[kept] / verdicts.SCALE, origins[kept])

    def _vocabulary(self) -> list[tags.Tag]:
        """A word that only an excluded player typed is no part of it."""
        used = np.zeros(len(self.in_force), bool)
        for column in (self.labels.tags, self.words.tags[self.votes.rows], self.suggestions.tags):
            used[column] = True
        imports = not self.options.audit_only and "imported" in (self.options.sources or ["imported"])
        every = tags.all_tags(self.connection)
        return [tag for tag in every if used[tag.id] or (imports and tag.imported and self.wanted_tags[tag.id])]


def _forced_choices(words: Words, voiced: Mask) -> NDArray[np.int32]:
    """By word: from 1, the forced choice that it is its player's last answer to on the clip; else 0."""
    questions, rows = np.zeros(len(words), np.int32), np.flatnonzero(words.sources == Source.CHOICE)
    if len(rows):
        sizes = Sizes(*(int(column.max()) + 1 for column in (words.clips, words.tags, words.players)))
        asked = (rows[question][::-1] for question in questions_of(words.take(rows), sizes))
        # The consensus hears a question with one option, or with too many, as plain answers.
        for number, own in enumerate((own for own in asked if not voiced[own].any()), 1):
            lasts = np.unique(words.clips[own] * sizes.players + words.players[own], return_index=True)[1]
            questions[own[lasts]] = number
    return questions


def _places(ids: list[int], room: int) -> Indices:
    """By row id: its place in the list, or -1."""
    places = np.full(room, -1)
    places[ids] = np.arange(len(ids))
    return places
