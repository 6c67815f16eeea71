"""The quick job: consensus, labels, findings and a new deck."""

from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from earmark.engine.consensus import Consensus
from earmark.engine.estimate import join_among
from earmark.engine.selection import select
from earmark.game.deck import Deck
from earmark.game.partner import lexicon_of
from earmark.server.jobs.learning.deck import build_deck, clips_of, trustworthy
from earmark.server.jobs.learning.findings import findings_of
from earmark.server.jobs.learning.reading import Reader, Reading, persistently
from earmark.server.progress import Progress
from earmark.server.store import Campaign, Connection, corpus, decks, findings, model, revisions, verdicts
from earmark.server.store.pacing import alone, in_spare_time


@dataclass
class _Memory:
    """What spares the next run from reading whole tables again."""

    reader: Reader = field(default_factory=Reader)
    labels: verdicts.Rows | None = None
    revisions: tuple[int, int] = (-1, -1)  # of labels and moderation, when the table held those


_MEMORIES: WeakKeyDictionary[Campaign, _Memory] = WeakKeyDictionary()


def reader_of(campaign: Campaign) -> Reader:
    return _MEMORIES.setdefault(campaign, _Memory()).reader


def run(campaign: Campaign, _progress: Progress) -> dict[str, Any]:
    memory = _MEMORIES.setdefault(campaign, _Memory())
    with alone(campaign, "learning-labels"):
        return persistently(lambda: _refresh(campaign, memory))


def _refresh(campaign: Campaign, memory: _Memory) -> dict[str, Any]:
    prior = model.load(campaign)  # before the snapshot, so that the snapshot has all of the model's clips
    with campaign.db.read() as connection:
        reading, now = in_spare_time(campaign.db, memory.reader.read, connection), revisions.current(connection)
        stored, memory.labels = memory.labels, None
        if stored is None or memory.revisions != (now["labels"], now["moderation"]):
            stored = verdicts.stored_labels(connection)
        deck = in_spare_time(campaign.db, _deck, connection, reading, prior)
    held, changed = verdicts.update_labels(campaign.db, stored, _labels(reading.consensus))
    found, packed = findings_of(reading), in_spare_time(campaign.db, decks.pack, deck)
    with campaign.db.write() as connection:
        decks.save(connection, packed)
        findings.save(connection, **found)
        memory.revisions = revisions.current(connection)["labels"], now["moderation"]
    memory.labels = held
    labels = reading.consensus.labels
    counts = {"yes": labels > 0, "no": labels < 0, "unsure": (labels == 0) & (reading.consensus.sources > 0)}
    return {name: int(mask.sum()) for name, mask in counts.items()} | {"changed": changed, "cards": len(deck.cards)}


def _labels(consensus: Consensus) -> verdicts.Rows:
    said = np.flatnonzero(consensus.sources)
    details = np.stack([column[said] for column in (consensus.labels, consensus.sources, consensus.yes, consensus.no)])
    confidence = verdicts.scaled(consensus.confidence[said])
    return verdicts.Rows(consensus.clips[said], consensus.tags[said], confidence, details)


def _deck(connection: Connection, reading: Reading, prior: model.Model | None) -> Deck:
    playable = corpus.playable(connection)
    if not len(playable):
        return Deck()
    prior = prior and _in_force(prior, reading)
    selection = select(reading.consensus, prior, playable, np.random.default_rng())
    in_force = enumerate(reading.in_force.tolist())
    names = {tag: reading.tags[counted].name for tag, counted in in_force if counted >= 0}
    cards = decks.plain_cards(connection, clips_of(selection), names, trustworthy(reading.consensus))
    deck = build_deck(selection, cards, names, reading.consensus, reading.listens, prior)
    return structs.replace(deck, lexicon=lexicon_of(deck.cards.values()))


def _in_force(prior: model.Model, reading: Reading) -> model.Model:
    """Without the tags that have been merged, blocked or withdrawn since it was trained."""
    kept = np.isin(prior.tags, reading.in_force)
    if kept.all():
        return prior
    by_tag = {name: getattr(prior, name)[kept] for name in ("tags", "affinities", "origins")}
    return replace(prior, join=join_among(prior.join, kept), **by_tag)
