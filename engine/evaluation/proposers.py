"""The methods that the propagation experiments compare. Each gives the weights of its proposals, and 0 for the rest."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from earmark.engine import sordo
from earmark.engine.arrays import Floats, Indices, Mask
from earmark.engine.evaluation.collection import Collection
from earmark.engine.metrics.tagging import most_common
from earmark.engine.neighbours import nearest
from earmark.engine.propagation import THRESHOLD, propagate
from earmark.engine.similarity import embed, hybrid
from earmark.engine.tagger import Tagger

METHODS = ("sordo", "sordo-hybrid", "default")
BASELINE = "most-common"
_FILTERS = ("none", "artist", "album", "artist and album")


class Proposers:
    """Runs the methods on one collection, and seeks Sordo's neighbours only once.

    `step` is called before each slow piece of work: a search for neighbours, or a training.
    """

    def __init__(
        self, clips: Collection, sizes: Sequence[int] = (10, 20, 30), step: Callable[[], None] = lambda: None
    ) -> None:
        self.clips, self._sizes, self._step = clips, sizes, step
        self._embedding = embed(clips.features, clips.blocks)
        self._neighbours: dict[str, Indices] = {}

    def neighbours(self, constraint: str) -> Indices:
        if constraint not in self._neighbours:
            self._step()
            self._neighbours[constraint] = sordo.similar_clips(
                self._embedding,
                max(self._sizes),
                artists=self.clips.artists if "artist" in constraint else None,
                albums=self.clips.albums if "album" in constraint else None,
            )
        return self._neighbours[constraint]

    def each_left_out(
        self, methods: Sequence[str], scored: Indices, *, filtered: bool = True
    ) -> Iterator[tuple[str, str, Floats]]:
        """(method, filter, weights for the scored clips), each from the labels of all the other clips."""
        clips = self.clips
        yield BASELINE, "none", _baseline(clips.labels, len(scored))
        for size in self._sizes if "sordo" in methods else ():
            for constraint in _FILTERS if filtered else _FILTERS[:1]:
                yield (
                    f"sordo-{size}",
                    constraint,
                    sordo.propose(self.neighbours(constraint)[scored, :size], clips.labels),
                )
        if "default" in methods:
            yield "default", "none", self._default(np.ones(len(clips.labels), bool), scored, clips.artists)
            if filtered:
                self._step()
                held_out = (
                    Tagger(blocks=clips.blocks).fit(clips.features, clips.labels, clips.artists).held_out_[scored]
                )
                yield "default-svm", "artist", held_out * (held_out >= THRESHOLD)

    def each(self, methods: Sequence[str], known: Mask, scored: Indices) -> Iterator[tuple[str, Floats]]:
        """(method, weights for the scored clips), from the labels of the known clips."""
        labels = self.clips.labels & known[:, None]
        yield BASELINE, _baseline(labels[known], len(scored))
        for size in self._sizes if "sordo" in methods else ():
            yield f"sordo-{size}", sordo.propose(self.neighbours("none")[scored, :size], labels)
        if "default" in methods:
            yield "default-audio", self._default(known, scored, None)
            yield "default", self._default(known, scored, self.clips.artists)

    def each_expanding(self, methods: Sequence[str], shown: Mask, scored: Indices) -> Iterator[tuple[str, Floats]]:
        """(method, weights for the scored clips), where those keep only their `shown` tags and the others all."""
        labels = self.clips.labels.copy()
        labels[scored] = shown
        yield BASELINE, _baseline(labels, len(scored)) * ~shown
        if "sordo" in methods:
            yield "sordo-10", sordo.propose(self.neighbours("none")[scored, :10], labels) * ~shown
        if "sordo-hybrid" in methods:
            self._step()
            vectors = hybrid(self._embedding, labels.astype(np.float32))
            around = nearest(vectors[scored], vectors, 10, filters=[(scored, np.arange(len(vectors)))]).rows
            yield "sordo-hybrid", sordo.propose(around, labels) * ~shown
        if "default" in methods:
            self._step()
            clips = self.clips
            result = propagate(clips.features, np.ones(len(labels), bool), labels, clips.artists, blocks=clips.blocks)
            yield "default", result.probabilities[scored] * result.suggested[scored] * ~shown

    def _default(self, known: Mask, scored: Indices, artists: Indices | None) -> Floats:
        self._step()
        result = propagate(self.clips.features, known, self.clips.labels[known], artists, blocks=self.clips.blocks)
        return result.probabilities[scored] * result.suggested[scored]


def _baseline(training: Mask, count: int) -> Floats:
    return np.tile((training.mean(axis=0) * most_common(training)).astype(np.float32), (count, 1))
