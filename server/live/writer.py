"""Group commit: all steps taken while one transaction is on its way to disk go into the next one.

Nothing is sent to a player before the steps that led to it are stored, and what is sent keeps its order.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from earmark.server.live import metrics
from earmark.server.runtime import Offload
from earmark.server.store.database import StoreUnavailable
from earmark.server.store.games import Step

log = logging.getLogger(__name__)


class Source(Protocol):
    dropped: bool

    def drop(self) -> None:
        """A step was not stored: forget all that followed from it."""


class Entry(NamedTuple):
    source: Source
    steps: Sequence[Step]
    stored: Callable[[], None]


class Writer:
    def __init__(self, commit: Callable[[Sequence[Step]], None], offload: Offload, wake: Any) -> None:
        self._commit, self._offload, self._wake = commit, offload, wake
        self._queue: list[Entry] = []

    def submit(self, entry: Entry) -> None:
        self._queue.append(entry)
        self.wake()

    def wake(self) -> None:
        if not self._wake.is_set():
            self._wake.set()

    def wait(self) -> None:
        """Until there is something to flush."""
        self._wake.wait()

    def flush(self) -> None:
        self._wake.clear()
        entries, self._queue = self._queue, []
        self._store([entry for entry in entries if not entry.source.dropped])

    def _store(self, entries: list[Entry]) -> None:
        steps = [step for entry in entries for step in entry.steps]
        try:
            if steps:
                with metrics.COMMIT.time():
                    self._offload(self._commit, steps)
        except Exception as error:
            self._fail(entries, error)
            return
        metrics.STEPS.inc(len(steps))
        for entry in entries:
            try:
                entry.stored()
            except Exception:
                log.exception("A game's players could not be told of a stored step.")
                entry.source.drop()

    def _fail(self, entries: list[Entry], error: Exception) -> None:
        by_source: dict[Source, list[Entry]] = defaultdict(list)
        for entry in entries:
            by_source[entry.source].append(entry)
        if len(by_source) > 1 and not isinstance(error, StoreUnavailable):
            for own in by_source.values():  # one game's conflict must not cost the others their steps
                self._store(own)
            return
        log.error("Steps of %d game(s) were not stored, and not acknowledged. %s", len(by_source), error)
        for source in by_source:
            source.drop()
