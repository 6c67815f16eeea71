"""Tag clouds: of a clip, read from the evidence as it stands, and of many clips, read from the index."""

from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from earmark.game.categories import category_of
from earmark.server.library.search.index import Index
from earmark.server.library.search.pairs import Totals
from earmark.server.store import Connection, catalogue, tag_scores
from earmark.server.store.catalogue import LABELLED, SUGGESTED, Label
from earmark.server.store.tag_scores import PERSONS_TAG, Scored

SIZES = 5

# label: people agree. unconfirmed: somebody said it. suggestion: the machine's. rejected: people agree that it is
# wrong, though its score has not run out. gone: its score has, and only someone who voted on it still sees it.
Kind = Literal["label", "unconfirmed", "suggestion", "rejected", "gone"]
_ORDER = ("label", "unconfirmed", "suggestion", "rejected", "gone")


class Mark(Struct):
    """One tag in a clip's cloud."""

    tag: str
    tag_id: int
    category: str | None
    kind: Kind
    score: int  # Sordo's
    weight: float
    label: str | None  # the consensus: yes, no or unsure
    confidence: float | None
    probability: float | None  # of the suggestion
    origin: str
    vote: int  # the viewer's
    size: int = 1

    @property
    def holds(self) -> bool:
        return self.kind not in ("rejected", "gone")


class Share(Struct):
    """One tag in the cloud of many clips."""

    tag: str
    category: str | None
    kind: Literal["label", "suggestion"]
    labelled: int  # clips
    suggested: int
    size: int


def of_clips(connection: Connection, clips: Collection[int], viewer: int | None = None) -> dict[int, list[Mark]]:
    """Each clip's tags: people's first, and the heaviest first."""
    scored_pairs = [one for one in tag_scores.scored_pairs(connection, clips) if one.score or viewer in one.votes]
    labels = catalogue.labels_on(connection, clips)
    tags = catalogue.tags_by_id(connection, {pair.tag_id for pair in scored_pairs})
    categories = {tag.id: category_of(tag.name, tag.category) for tag in tags.values()}
    clouds: dict[int, list[Mark]] = {clip: [] for clip in clips}
    for pair in scored_pairs:
        label = labels.get(pair[:2])
        kind, belief = _judge(pair, label)
        mark = Mark(
            tag=tags[pair.tag_id].name,
            tag_id=pair.tag_id,
            category=categories[pair.tag_id],
            kind=kind,
            score=pair.score,
            weight=round(pair.score / PERSONS_TAG * belief, 4),
            label=label.label if label else None,
            confidence=label.confidence if label else None,
            probability=pair.probability,
            origin=pair.origin,
            vote=pair.votes.get(viewer or 0, 0),
        )
        clouds[pair.clip_id].append(mark)
    for cloud in clouds.values():
        cloud.sort(key=lambda mark: (_ORDER.index(mark.kind), -mark.weight, mark.tag))
        for mark, size in zip(cloud, sizes([mark.weight for mark in cloud]), strict=True):
            mark.size = size
    return clouds


def of_many(index: Index, totals: Totals, most: int) -> list[Share]:
    """The commonest tags, by name. Each counts by its probability and, as in Sordo's score, a suggestion by half."""
    labelled, suggested = totals.counts[:, LABELLED], totals.counts[:, SUGGESTED]
    weights = totals.probabilities[:, LABELLED] + totals.probabilities[:, SUGGESTED] / 2
    places = [place for place in np.argsort(-weights, kind="stable")[:most].tolist() if weights[place]]
    shares = []
    for place, size in zip(places, sizes(np.sqrt(weights[places]).tolist()), strict=True):
        tag = index.pairs.tags[place]
        kind: Literal["label", "suggestion"] = "label" if labelled[place] else "suggestion"
        category = category_of(tag.name, tag.category)
        shares.append(Share(tag.name, category, kind, int(labelled[place]), int(suggested[place]), size))
    return sorted(shares, key=lambda share: share.tag.casefold())


def sizes(weights: Sequence[float]) -> list[int]:
    """From 1 to `SIZES`, from the lightest to the heaviest. Weights that differ little get sizes that do too."""
    heaviest = max(weights, default=0) or 1
    lightest = min([*weights, heaviest / 2])
    return [1 + round((SIZES - 1) * (weight - lightest) / (heaviest - lightest)) for weight in weights]


def _judge(pair: Scored, label: Label | None) -> tuple[Kind, float]:
    if not pair.score:
        return "gone", 0
    if label and label.label != "unsure":
        return "label" if label.label == "yes" else "rejected", label.confidence
    if pair.given or not pair.origin:
        return "unconfirmed", label.confidence if label else 0.5
    return "suggestion", pair.probability or (label.confidence if label else 0.5)
