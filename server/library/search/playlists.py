"""Playlists and recommendations: good matches that do not all come from one record."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from earmark.engine.arrays import Floats
from earmark.server.library.search.index import Index
from earmark.server.library.search.ranking import LIKELY, Hit, belief, best
from earmark.server.store.catalogue import Clip

LONGEST = 200  # clips
CANDIDATES = 10  # for each place in the list
FATIGUE = 0.85  # each clip of an artist that is already in the list multiplies the score of their next by this
MOST_TASTES = 8


def varied(index: Index, scores: Floats, length: int, first: int | None = None) -> list[Hit]:
    """Likely matches, best first: one clip from a track, and no artist twice running while there is another."""
    names = index.names
    hits = [hit for hit in best(scores, CANDIDATES * length) if hit.score >= LIKELY]
    if first is not None and first < index.size:
        hits.insert(0, Hit(first, 1.0))
    clips = np.array([hit.clip for hit in hits], np.intp)
    appeal, artists, tracks = np.array([hit.score for hit in hits]), names.artist[clips], names.track[clips]
    chosen: list[Hit] = []
    again = np.zeros(len(hits), bool)
    while len(chosen) < length and appeal.any():
        others = appeal * ~again
        pick = int(np.argmax(others if others.any() else appeal))
        chosen.append(hits[pick])
        again = (artists == artists[pick]) & (artists != 0)
        appeal[again] *= FATIGUE
        appeal[tracks == tracks[pick]] = 0
    return chosen


def recommended(index: Index, uses: Mapping[int, int], known: Sequence[int], length: int) -> list[Hit]:
    """Clips that fit the tags that someone uses, by tag id, leaving out the clips that they know."""
    pairs = index.pairs
    tastes = Counter({pairs.places[tag]: count for tag, count in uses.items() if tag in pairs.places})
    scores = np.zeros(index.size, np.float32)
    for place, count in tastes.most_common(MOST_TASTES):
        scores += belief(index, place) * np.float32(np.sqrt(count) * pairs.rarity[place])
    scores *= index.names.playable if index.names.playable.any() else index.names.listed
    scores[[clip for clip in known if clip < index.size]] = 0
    return varied(index, scores / max(float(scores.max()), 1e-6), length)


def as_m3u(title: str, clips: Sequence[Clip], address: Callable[[Clip], str]) -> str:
    """Extended M3U. Names are kept to one line, since a line of its own would be read as an address."""
    lines = ["#EXTM3U", f"#PLAYLIST:{title}"]
    for clip in clips:
        name = " - ".join(filter(None, (clip.artist, clip.title or clip.name)))
        lines += [f"#EXTINF:{round(clip.seconds or -1)},{name}", address(clip)]
    return "".join(" ".join(line.replace("\0", " ").split()) + "\n" for line in lines)
