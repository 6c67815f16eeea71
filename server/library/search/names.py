"""The words of artists, titles and albums, and the clips that each occurs in. Arrays are indexed by clip id."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Indices, Mask
from earmark.game.spelling import fold, nearest, unaccented

ARTIST, TITLE, ALBUM = range(3)
SHORTEST_PREFIX = 3

# Scripts without spaces are indexed by the character, so that any part of a title finds it.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s/&+{_UNSPACED}]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(unaccented(fold(text)).replace("'", ""))


@dataclass(frozen=True)
class Names:
    version: str
    listed: Mask
    """False where there is no such clip, or it is retired."""
    playable: Mask
    track: NDArray[np.int32]
    artist: NDArray[np.int32]
    """A place in `artists`, where 0 is the unknown artist."""
    artist_digests: NDArray[np.int64]
    title_digests: NDArray[np.int64]
    starts: Indices
    """The postings of word `w` are `starts[w]:starts[w + 1]` in `clips` and `fields`."""
    clips: NDArray[np.int32]
    fields: NDArray[np.uint8]
    packed: NDArray[np.uint8]
    """JSON: the sorted words and the sorted artists."""

    @classmethod
    def build(cls, version: str, rows: Sequence[Sequence[Any]]) -> "Names":
        """From `store.catalogue.all_names`."""
        split = cache(words_of)
        digest = cache(lambda text: _digest(split(text)))
        postings = defaultdict(list)
        for clip, *texts, _, _ in rows:
            for field, text in enumerate(texts):
                for word in split(text):
                    postings[word].append(4 * clip + field)
        words, artists = sorted(postings), sorted({"", *(row[1] for row in rows)})
        places = {artist: place for place, artist in enumerate(artists)}
        flat = np.fromiter(chain.from_iterable(postings[word] for word in words), np.int64)
        ids = [row[0] for row in rows]

        def by_id(values: list[Any], kind: type) -> Any:
            spread: NDArray[Any] = np.zeros(max(ids, default=0) + 1, kind)
            spread[ids] = values
            return spread

        return cls(
            version,
            listed=by_id([True] * len(ids), bool),
            playable=by_id([row[5] for row in rows], bool),
            track=by_id([row[4] for row in rows], np.int32),
            artist=by_id([places[row[1]] for row in rows], np.int32),
            artist_digests=np.array([digest(artist) for artist in artists], np.int64),
            title_digests=by_id([digest(row[2]) for row in rows], np.int64),
            starts=np.cumsum([0, *(len(postings[word]) for word in words)]),
            clips=(flat // 4).astype(np.int32),
            fields=(flat % 4).astype(np.uint8),
            packed=np.frombuffer(msgspec.json.encode((words, artists)), np.uint8),
        )

    @property
    def size(self) -> int:
        return len(self.listed)

    @property
    def words(self) -> list[str]:
        return self._texts[0]

    @property
    def artists(self) -> list[str]:
        return self._texts[1]

    @cached_property
    def _texts(self) -> tuple[list[str], list[str]]:
        return msgspec.json.decode(self.packed.data, type=tuple[list[str], list[str]])

    def exactly(self, word: str) -> range:
        """The word's place in `words`, as a range that is empty if it is not there."""
        return range(bisect_left(self.words, word), bisect_left(self.words, word + "\0"))

    def starting(self, start: str) -> range:
        return range(bisect_left(self.words, start), bisect_left(self.words, start + "\U0010ffff"))

    def corrected(self, word: str) -> str | None:
        """The commonest of the words that are a slip away."""
        initial = self.starting(word[0])
        near = nearest(word, self.words[initial.start : initial.stop])
        return max(near, key=lambda other: len(self.holding(self.exactly(other))), default=None)

    def holding(self, words: range, field: int | None = None) -> NDArray[np.int32]:
        """The clips that have any of these words, in one field or in any. A clip may come more than once."""
        postings = slice(self.starts[words.start], self.starts[words.stop])
        return self.clips[postings] if field is None else self.clips[postings][self.fields[postings] == field]

    def holding_all(self, spans: Sequence[range], field: int | None = None) -> Mask:
        found = self.listed.copy()
        for span in spans:
            here = np.zeros(self.size, bool)
            here[self.holding(span, field)] = True
            found &= here
        return found

    def called(self, words: list[str]) -> tuple[Indices, Indices]:
        """The clips whose artist is exactly these words, and those whose title is."""
        digest = _digest(words)
        first = self.holding(self.exactly(words[0])).astype(np.intp)
        return first[self.artist_digests[self.artist[first]] == digest], first[self.title_digests[first] == digest]

    def by(self, artist: str) -> Mask:
        """The clips of this artist, whatever the case and accents."""
        words = words_of(artist)
        alike = self.artist_digests == _digest(words) if words else np.equal(self.artists, artist)
        return np.asarray(np.isin(self.artist, np.flatnonzero(alike)) & self.listed)


def _digest(words: list[str]) -> int:
    return int.from_bytes(blake2b(" ".join(words).encode(), digest_size=8).digest(), signed=True)
