"""Train, validation and test splits that share no artist and no recording.

They depend on the collection alone, retired clips included, so neither play nor a filter moves a clip.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from earmark.engine.arrays import Indices
from earmark.server.store.snapshot import Clip

SPLITS = ("train", "validation", "test")
SHARES = (0.8, 0.1, 0.1)
_LARGE = 0.025  # of the collection: such a group is placed first, as it could overfill a small split

_JOINED = re.compile(r"[\s(\[](?:feat\.?|ft\.?|featuring|vs\.?|&|/)\s|;")


def splits_of(clips: Sequence[Clip]) -> Indices:
    """Each clip's place in `SPLITS`. With three groups or more, no split is empty."""
    if not clips:
        return np.empty(0, np.intp)
    groups = _groups(clips)
    sizes = np.bincount(groups).tolist()
    first_names: dict[int, str] = {}
    for name, group in sorted(zip((clip.name for clip in clips), groups.tolist(), strict=True)):
        first_names.setdefault(group, name)

    def turn(group: int) -> tuple[int, bytes]:
        large = sizes[group] > _LARGE * len(clips)
        return -sizes[group] * large, blake2b(first_names[group].encode(), digest_size=8).digest()

    room, empty = [share * len(clips) for share in SHARES], [0, 2, 1]
    placed = np.zeros(len(sizes), np.intp)
    for done, group in enumerate(sorted(first_names, key=turn)):
        split = empty[0] if len(empty) >= len(sizes) - done else room.index(max(room))
        placed[group] = split
        room[split] -= sizes[group]
        if split in empty:
            empty.remove(split)
    return placed[groups]


def _groups(clips: Sequence[Clip]) -> Indices:
    """Clips are in one group if a chain of shared artists or recordings joins them."""
    performers = cache(_performers)
    nodes: dict[object, int] = {}
    links = [
        (place, nodes.setdefault(key, len(clips) + len(nodes)))
        for place, clip in enumerate(clips)
        for key in (*performers(clip.artist), clip.track_id or (clip.path and (clip.path,)))
        if key
    ]
    ends = np.array(links, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links), bool), tuple(ends)), shape=(len(clips) + len(nodes),) * 2)
    return np.unique(connected_components(graph, directed=False)[1][: len(clips)], return_inverse=True)[1]


def _performers(artist: str) -> list[str]:
    """Each artist in a credit, without case, accents, punctuation or a leading "the"."""
    plain = unicodedata.normalize("NFKD", artist).casefold()
    names = (part.strip().removeprefix("the ").removesuffix(", the") for part in _JOINED.split(plain))
    return [re.sub(r"[\W_]+", "", name) or name for name in names]
