"""Every label and suggestion, ordered by tag and then by clip. Merges are applied and blocked tags left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Floats, Indices, Mask
from earmark.server.store.catalogue import LABELLED, SUGGESTED
from earmark.server.store.tags import Tag

KINDS = 4


class Known(msgspec.Struct, frozen=True, array_like=True):
    """A tag that something is known of. Its place in `Pairs.tags` stands for it throughout the search."""

    id: int
    name: str
    spellings: tuple[str, ...]  # the tags that are merged into it
    category: str | None  # chosen by a person


class Run(NamedTuple):
    """The pairs of one tag and one kind, by ascending clip id."""

    clips: NDArray[np.int32]
    probabilities: NDArray[np.float32]


class Totals(NamedTuple):
    """(tags, kinds), over some clips."""

    counts: Indices
    probabilities: Floats  # summed


@dataclass(frozen=True)
class Pairs:
    version: str
    starts: Indices
    """Tag `t` and kind `k` run from `starts[KINDS * t + k]` to the next start."""
    clips: NDArray[np.int32]
    probabilities: Floats
    rarity: Floats
    """For each tag, its inverse frequency: rare tags say more about a clip than common ones."""
    lengths: Floats
    """By clip id, the length of the clip's vector of tags, each weighted by probability and rarity."""
    described: Mask
    """By clip id: people have said something of it."""
    packed: NDArray[np.uint8]

    @classmethod
    def build(
        cls, version: str, tags: list[Tag], batches: Iterable[Sequence[Sequence[Any]]], retired: list[int]
    ) -> "Pairs":
        """From `store.catalogue.all_pairs`."""
        known, places = _usable(tags)
        parts = [np.fromiter(chain.from_iterable(batch), np.float64, 4 * len(batch)) for batch in batches]
        table = np.concatenate([np.empty(0), *parts]).reshape(-1, 4)
        tag, clip, kind = table[:, :3].T.astype(np.intp)
        tag, size = places[tag], int(clip.max(initial=0)) + 1
        rows = np.flatnonzero((tag >= 0) & ~np.isin(clip, retired))
        # Until learning catches up with a merge, a pair may have two rows. People's word goes before the machine's.
        _, first = np.unique(((tag * size + clip) * KINDS + kind)[rows], return_index=True)
        rows = rows[first]
        rows = rows[np.diff((tag * size + clip)[rows], prepend=-1) != 0]
        rows = rows[np.argsort((tag * KINDS + kind)[rows], kind="stable")]
        tag, clip, kind, probabilities = tag[rows], clip[rows], kind[rows], table[rows, 3].astype(np.float32)
        carried = probabilities * ((kind == LABELLED) | (kind == SUGGESTED))
        rarity = np.log1p(size / np.maximum(np.bincount(tag, carried, len(known)), 1)).astype(np.float32)
        return cls(
            version,
            starts=np.searchsorted(tag * KINDS + kind, np.arange(KINDS * len(known) + 1)),
            clips=clip.astype(np.int32),
            probabilities=probabilities,
            rarity=rarity,
            lengths=np.sqrt(np.bincount(clip, (carried * rarity[tag]) ** 2, size)).astype(np.float32),
            described=np.bincount(clip[kind != SUGGESTED], minlength=size) > 0,
            packed=np.frombuffer(msgspec.json.encode(known), np.uint8),
        )

    @cached_property
    def tags(self) -> tuple[Known, ...]:
        return msgspec.json.decode(self.packed.data, type=tuple[Known, ...])

    @cached_property
    def places(self) -> dict[int, int]:
        """By tag id."""
        return {tag.id: place for place, tag in enumerate(self.tags)}

    @cached_property
    def counts(self) -> Indices:
        """(tags, kinds): how many clips."""
        return np.diff(self.starts).reshape(-1, KINDS)

    def run(self, place: int, kind: int, size: int) -> Run:
        """Only clips whose id is below `size`: the names may be older than the pairs."""
        start, stop = self.starts[KINDS * place + kind : KINDS * place + kind + 2]
        stop = start + np.searchsorted(self.clips[start:stop], np.int32(size))
        return Run(self.clips[start:stop], self.probabilities[start:stop])

    @cached_property
    def totals(self) -> Totals:
        return _totals(self.starts, self.probabilities)

    def totals_among(self, clips: Mask) -> Totals:
        chosen = np.flatnonzero(fitted(clips, len(self.lengths)).take(self.clips))
        return _totals(np.searchsorted(chosen, self.starts), self.probabilities[chosen])


def fitted(by_clip: NDArray[Any], size: int) -> NDArray[Any]:
    """Cut, or padded with zeros, to `size`."""
    return by_clip[:size] if len(by_clip) >= size else np.pad(by_clip, (0, size - len(by_clip)))


def _totals(starts: Indices, probabilities: Floats) -> Totals:
    running = np.concatenate([[0], np.cumsum(probabilities, dtype=np.float64)])
    return Totals(np.diff(starts).reshape(-1, KINDS), np.diff(running[starts]).reshape(-1, KINDS).astype(np.float32))


def _usable(tags: list[Tag]) -> tuple[list[Known], Indices]:
    """The tags that are neither merged nor blocked, and each tag id's place among them, or -1."""
    spellings: dict[int, list[Tag]] = {tag.id: [] for tag in tags if not (tag.merged_into or tag.blocked)}
    for tag in tags:
        if tag.merged_into in spellings and not tag.blocked:
            spellings[tag.merged_into].append(tag)
    known = []
    places = np.full(max((tag.id for tag in tags), default=0) + 1, -1)
    for place, tag in enumerate(tag for tag in tags if tag.id in spellings):
        places[[tag.id, *(other.id for other in spellings[tag.id])]] = place
        known.append(Known(tag.id, tag.name, tuple(other.name for other in spellings[tag.id]), tag.category))
    return known, places
