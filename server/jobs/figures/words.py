"""Choosing among the records of `earmark.server.store.census.words`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from earmark.server.store.arrays import Records
from earmark.server.store.statements import SOURCES


def of_source(words: Records, sources: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(words["source"], [SOURCES.index(source) for source in sources])


def pairs(records: Records, second: str = "tag") -> NDArray[np.int64]:
    """One number for each record's clip and tag. It sorts by clip."""
    joined: NDArray[np.int64] = records["clip"] << 32 | records[second]
    return joined


def one_each(words: Records) -> Records:
    """Each person's first word on each clip and tag, sorted by clip and tag. Pass words reversed for their last."""
    ordered = words[np.lexsort((words["player"], pairs(words)))]
    first: NDArray[np.bool_] = (np.diff(pairs(ordered), prepend=-1) | np.diff(ordered["player"], prepend=-1)) != 0
    return ordered[first]
