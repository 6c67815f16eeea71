"""Whole queries that what is being typed could become: with a tag, as an artist, or as a title."""

from functools import lru_cache

import numpy as np

from earmark.game.spelling import fold
from earmark.game.tags import Vocabulary
from earmark.server.library.search.index import Index
from earmark.server.library.search.names import ARTIST, TITLE, words_of
from earmark.server.library.search.query import LONGEST_QUERY
from earmark.server.store import Connection, catalogue
from earmark.server.store.catalogue import LABELLED, SUGGESTED

MOST = 8
MOST_TAGS = 5
LONGEST_TAIL = 3  # words that one tag may complete


def complete(connection: Connection, index: Index, text: str) -> list[str]:
    text = text[:LONGEST_QUERY]
    found = _with_tags(index, text)
    if words := words_of(text):
        names = index.names
        spans = [*map(names.exactly, words[:-1]), names.starting(words[-1])]
        if not spans[-1] and not found and (meant := names.corrected(words[-1])):
            spans[-1] = names.exactly(meant)
        if all(spans):
            clips = np.bincount(names.artist[names.holding_all(spans, ARTIST)], minlength=1)
            artists = np.flatnonzero(clips)
            found += [names.artists[place] for place in artists[np.argsort(-clips[artists], kind="stable")[:3]]]
            titled = np.flatnonzero(names.holding_all(spans, TITLE))[: 5 * MOST].tolist()
            found += sorted((clip.title for clip in catalogue.clips_by_id(connection, titled).values()), key=len)
    return [option for option in dict.fromkeys(found) if len(option) <= LONGEST_QUERY][:MOST]


def _with_tags(index: Index, text: str) -> list[str]:
    """Only tags that some clip is labelled or suggested with, so never one person's stray word."""
    pairs = index.pairs
    carried = pairs.counts[:, LABELLED] + pairs.counts[:, SUGGESTED]
    vocabulary = _vocabulary(tuple(pairs.tags[place].name for place in np.flatnonzero(carried).tolist()))
    words = fold(text).split()
    found = []
    for first in range(max(len(words) - LONGEST_TAIL, 0), len(words)):
        found += [" ".join([*words[:first], tag]) for tag in vocabulary.complete(" ".join(words[first:]), MOST_TAGS)]
        if found:
            break
    return found


@lru_cache(2)
def _vocabulary(names: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(names, fixed=True)
