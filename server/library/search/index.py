"""The search index: two files under `search/` in the data folder, and the model's arrays.

All of it is derived. The worker rebuilds a file when the revisions behind it move, and readers go on with the old one
until the new one is in place, so no request waits because somebody played a round. What a page shows of a clip is read
from the database, so an old index can misplace a clip but never shows a retired one.
"""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from earmark.engine.archive import ArchiveError, read_archive, write_archive
from earmark.engine.arrays import Floats, Indices
from earmark.server.library.search.lexicon import Lexicon, lexicon_of
from earmark.server.library.search.names import Names
from earmark.server.library.search.pairs import Pairs, fitted
from earmark.server.progress import Progress
from earmark.server.store import Campaign, Connection, catalogue, model, revisions
from earmark.server.store.clips import clip_room
from earmark.server.store.pacing import in_spare_time
from earmark.server.store.tags import all_tags

LAYOUT = 1  # raise it when the meaning of the arrays changes
QUICK_CLIPS = 2000  # up to here a rebuild takes a few hundredths of a second

Part = TypeVar("Part", Names, Pairs)


@dataclass(frozen=True)
class Index:
    """Vectors over clips are indexed by clip id and have `size` entries."""

    names: Names
    pairs: Pairs
    model: model.Model | None

    @property
    def size(self) -> int:
        return self.names.size

    @cached_property
    def lexicon(self) -> Lexicon:
        anything = self.pairs.counts.any(axis=1) | (self._rows >= 0)
        return lexicon_of(self.pairs.tags, anything.tobytes())

    @cached_property
    def reciprocal_lengths(self) -> Floats:
        return np.asarray(1 / np.maximum(fitted(self.pairs.lengths, self.size), 1e-6))

    def is_modelled(self, place: int) -> bool:
        return bool(self._rows[place] >= 0)

    def estimates(self, place: int, unknown: float = 0) -> Floats:
        """The model's probability of a tag for each clip, or `unknown` where it has none."""
        if self.model is None or not self.is_modelled(place):
            return np.full(self.size, unknown, np.float32)
        return self.by_clip(self.model.estimates[self._rows[place]], unknown)

    def by_clip(self, values: Floats, unknown: float) -> Floats:
        """From one value for each of the model's clips to one for each clip id."""
        spread = np.full(self.size, unknown, np.float32)
        count, clips = self._modelled_clips
        spread[clips] = values[:count]
        return spread

    @cached_property
    def _modelled_clips(self) -> tuple[int, Indices | slice]:
        ids = self.model.clips[self.model.clips < self.size] if self.model else np.empty(0, np.intp)
        unbroken = len(ids) and ids[-1] - ids[0] == len(ids) - 1
        return len(ids), slice(ids[0], ids[-1] + 1) if unbroken else ids

    @cached_property
    def _rows(self) -> Indices:
        ids = [tag.id for tag in self.pairs.tags]
        return self.model.tag_places(ids) if self.model else np.full(len(ids), -1)


class Saved(Generic[Part]):
    """One of the index's files, and its copy in memory."""

    def __init__(self, path: Path, kind: type[Part], follows: tuple[str, ...], build: Callable[..., Part]) -> None:
        self._path, self._follows = path, follows
        self._kind: type[Part] = kind
        self._build: Callable[[Connection, str], Part] = build
        self._held: Part | None = None
        self._stamp: tuple[int, int] | None = None

    def get(self, campaign: Campaign, now: Counter[str], wait_for: Callable[[str], bool]) -> Part:
        """The saved part. It is rebuilt first if there is none, or if a revision worth waiting for has moved."""
        held = self._read()
        if held is None or any(
            wait_for(name) and f" {name}={now[name]} " not in held.version for name in self._follows
        ):
            with campaign.db.read() as connection:
                seen: Counter[str] = revisions.current(connection)
                version = " ".join([str(LAYOUT), *(f"{name}={seen[name]}" for name in self._follows), ""])
                built = self._build(connection, version)
            write_archive(self._path, built)
            return self._read() or built
        return held

    def _read(self) -> Part | None:
        try:
            status = self._path.stat()
            if self._stamp != (stamp := (status.st_ino, status.st_mtime_ns)):
                self._held, self._stamp = read_archive(self._path, self._kind), stamp
        except (FileNotFoundError, ArchiveError):
            return None
        return self._held if self._held and self._held.version.startswith(f"{LAYOUT} ") else None


class Keeper:
    """Holds the index for one process. Any thread may ask it."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        folder = campaign.folder / "search"
        self._names = Saved(folder / "names.npz", Names, ("collection",), _build_names)
        self._pairs = Saved(folder / "pairs.npz", Pairs, ("labels", "model", "moderation", "vocabulary"), _build_pairs)
        self._index: Index | None = None
        self._lock = threading.Lock()

    def current(self, *, exact: bool = False) -> Index:
        """With `exact`, wait for whatever must be rebuilt. Otherwise only a small collection is brought up to date,
        and never for new labels alone, which every round brings."""
        if not self._lock.acquire(blocking=exact or self._index is None):
            assert self._index is not None
            return self._index
        try:
            self._index = self._refreshed(exact)
            return self._index
        finally:
            self._lock.release()

    def _refreshed(self, exact: bool) -> Index:
        with self._campaign.db.read() as connection:
            now = revisions.current(connection)
            small = clip_room(connection) <= QUICK_CLIPS + 1

        def wait_for(revision: str) -> bool:
            return exact or (small and revision in ("collection", "moderation", "model"))

        names, pairs = self._names.get(self._campaign, now, wait_for), self._pairs.get(self._campaign, now, wait_for)
        old = self._index
        trained = old.model if old else None
        if (trained.name if trained else "") != model.current_name(self._campaign):
            trained = model.load(self._campaign)
        if old and old.names is names and old.pairs is pairs and old.model is trained:
            return old
        return Index(names, pairs, trained)


def rebuild(campaign: Campaign, progress: Progress) -> None:
    """The worker's job."""
    in_spare_time(campaign.db, Keeper(campaign).current, exact=True)


def _build_names(connection: Connection, version: str) -> Names:
    return Names.build(version, catalogue.all_names(connection))


def _build_pairs(connection: Connection, version: str) -> Pairs:
    tags, retired = all_tags(connection), catalogue.retired(connection)
    return Pairs.build(version, tags, catalogue.all_pairs(connection), retired)
