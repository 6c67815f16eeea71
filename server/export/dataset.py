"""A campaign at one moment, with the filters applied: what every format is written from.

The labels are worked out from the snapshot's own evidence, never read from the labels table. So they are never
stale, agree with the votes beside them, and do not depend on when learning ran.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus.testimony import Reals
from earmark.server.export.options import Options
from earmark.server.export.splits import splits_of
from earmark.server.export.weighing import Ids, Labels, weigh
from earmark.server.store import Campaign, Connection, settings, snapshot, statements, tags, verdicts
from earmark.server.store.clips import clip_room
from earmark.server.store.model import Model

AUDIT = "audit"


class Suggestions(NamedTuple):
    clips: Indices
    tags: Indices
    probabilities: Reals
    origins: Indices
    """Places in `earmark.server.store.model.ORIGINS`."""


class Dataset:
    """Usable while its connection's transaction lasts. `model` must have been loaded before that began."""

    def __init__(self, campaign: Campaign, connection: Connection, options: Options, model: Model | None) -> None:
        self.campaign, self.connection, self.options, self.model = campaign, connection, options, model
        labels, votes, heard, self.audit = weigh(connection, options.sources)
        records, texts = snapshot.circumstances(connection)
        self.settings = settings.load(connection)
        collection = snapshot.all_clips(connection)
        self.clips = [clip for clip in collection if not clip.retired]
        self.splits = splits_of(collection)[[not clip.retired for clip in collection]]
        self.clip_places = _places([clip.id for clip in self.clips], clip_room(connection))
        self.in_force = statements.tags_in_force(connection)

        kept_votes = self.clip_places[votes.clips] >= 0
        kept_labels = (labels.sources > 0) & (self.clip_places[labels.clips] >= 0)
        kept_labels &= np.maximum(labels.confidence, 1 - labels.confidence).round(4) >= options.min_confidence
        keys = self.keys(labels.clips, labels.tags)
        if options.audit_only:
            kept_votes &= np.array([text == AUDIT for text in texts])[records["chosen"][heard]]
            kept_labels &= np.isin(keys, self.keys(votes.clips, votes.tags)[kept_votes])

        self.clips_by_tag = np.bincount(labels.tags[kept_labels & (labels.labels > 0)], minlength=len(self.in_force))
        unmerged = self.in_force == np.arange(len(self.in_force))
        self.wanted_tags: Mask = unmerged & (self.clips_by_tag >= options.min_clips)
        kept_labels &= self.wanted_tags[labels.tags]
        kept_votes &= self.wanted_tags[votes.tags]
        self.labels = labels if kept_labels.all() else Labels._make(column[kept_labels] for column in labels)
        self.votes = votes.take(kept_votes)
        self.circumstances = snapshot.Circumstances(records[np.flatnonzero(heard)[kept_votes]], texts)
        self.suggestions = self._open_suggestions(keys[labels.labels != 0])
        self.tags = self._vocabulary()
        self.tag_places = _places([tag.id for tag in self.tags], len(self.in_force))

    def keys(self, clips: Ids, tags: Ids) -> Indices:
        """One number for each pair, ordered as labels are."""
        return clips.astype(np.intp) * len(self.in_force) + tags

    @cached_property
    def pseudonyms(self) -> dict[int, str]:
        return snapshot.pseudonyms(self.connection)

    @cached_property
    def labelled_tags(self) -> list[tags.Tag]:
        """The vocabulary of formats that hold yes labels alone. One person's stray word has no column there."""
        return [tag for tag in self.tags if tag.imported or self.clips_by_tag[tag.id]]

    def spans(self, clips: Ids) -> list[slice]:
        """For each of `self.clips`, its rows in a column of ascending clip ids."""
        ends = np.cumsum(np.bincount(self.clip_places[clips], minlength=len(self.clips))).tolist()
        return list(map(slice, [0, *ends[:-1]], ends))

    def tags_by_clip(self, label: int) -> list[list[str]]:
        """For each of `self.clips`, the names of the tags with this label."""
        chosen = self.labels.labels == label
        names = [self.tags[place].name for place in self.tag_places[self.labels.tags[chosen]].tolist()]
        return [names[span] for span in self.spans(self.labels.clips[chosen])]

    def _open_suggestions(self, settled: Indices) -> Suggestions:
        clips, tags, probabilities, (origins,) = verdicts.stored_suggestions(self.connection)
        kept = (self.clip_places[clips] >= 0) & self.wanted_tags[tags] & ~np.isin(self.keys(clips, tags), settled)
        kept &= probabilities >= round(self.options.min_confidence * verdicts.SCALE)
        return Suggestions(clips[kept], tags[kept], probabilities[kept] / verdicts.SCALE, origins[kept])

    def _vocabulary(self) -> list[tags.Tag]:
        """A word that only an excluded player typed is no part of it."""
        used = np.zeros(len(self.in_force), bool)
        for column in (self.labels.tags, self.votes.tags, self.suggestions.tags):
            used[column] = True
        imports = not self.options.audit_only and "imported" in (self.options.sources or ["imported"])
        every = tags.all_tags(self.connection)
        return [tag for tag in every if used[tag.id] or (imports and tag.imported and self.wanted_tags[tag.id])]


def _places(ids: list[int], room: int) -> Indices:
    """By row id: its place in the list, or -1."""
    places = np.full(room, -1)
    places[ids] = np.arange(len(ids))
    return places
