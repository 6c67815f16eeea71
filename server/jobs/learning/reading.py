"""One snapshot of the evidence, with its consensus."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from earmark.engine.arrays import Indices, Mask
from earmark.engine.consensus import Consensus, Listens, Words, fit_consensus
from earmark.engine.vocabulary import is_audible
from earmark.server.store import Connection, revisions, statements, tags
from earmark.server.store.clips import clip_room
from earmark.server.store.database import Conflict


class Reading(NamedTuple):
    words: Words
    listens: Listens
    consensus: Consensus
    in_force: Indices
    """By tag id: the tag that it counts as, or -1."""
    tags: dict[int, tags.Tag]

    @property
    def audible(self) -> Mask:
        """By tag id: whether sound can carry the tag."""
        audible = np.zeros(len(self.in_force), bool)
        audible[[tag.id for tag in self.tags.values() if is_audible(tag.name) and tag.category != "lyrics"]] = True
        return audible


def persistently(run: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Run again if a withdrawal deleted a tag between a job's snapshot and its writing."""
    for _ in range(2):
        with suppress(Conflict):
            return run()
    return run()


class Reader:
    """Remembers the evidence between runs, and the consensus for as long as nothing changes."""

    def __init__(self) -> None:
        self._statements, self._lock = statements.Statements(), Lock()
        self._last: tuple[list[int], Reading] | None = None

    def read(self, connection: Connection) -> Reading:
        with self._lock:
            now = revisions.current(connection)
            seen = [now[name] for name in ("evidence", "collection", "vocabulary", "moderation")]
            if self._last is None or self._last[0] != seen:
                words, listens = self._statements.load(connection)
                in_force = statements.tags_in_force(connection)
                consensus = fit_consensus(words, listens, clips=clip_room(connection), tags=len(in_force))
                every_tag = {tag.id: tag for tag in tags.all_tags(connection)}
                self._last = seen, Reading(words, listens, consensus, in_force, every_tag)
            return self._last[1]
