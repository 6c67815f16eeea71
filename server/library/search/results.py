"""A page of search results, as the catalogue, its API and `earmark search` all give it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from earmark.server.library.search import ranking
from earmark.server.library.search.index import Index
from earmark.server.library.search.query import Query, parse
from earmark.server.library.search.ranking import Filters, Hit
from earmark.server.store import Connection, catalogue
from earmark.server.store.catalogue import Clip

PAGE = 20


class Result(NamedTuple):
    clip: Clip
    score: float

    def as_json(self) -> dict[str, Any]:
        return clip_json(self.clip) | {"score": round(self.score, 6)}


class Addition(NamedTuple):
    """A tag that expansion added to a query."""

    term: str
    tag: str
    relation: str
    negated: bool  # it is left out, along with the term


class Found(NamedTuple):
    query: Query
    results: list[Result]
    total: int
    likely: int  # how many of them fit well
    added: list[Addition]
    tags: set[int]  # the ids of all that were looked for

    def as_json(self) -> dict[str, Any]:
        return {
            "query": self.query.text,
            "total": self.total,
            "likely": self.likely,
            "corrections": self.query.corrections,
            "ignored": self.query.ignored,
            "added": [addition._asdict() for addition in self.added],
            "results": [result.as_json() for result in self.results],
        }


def search(
    connection: Connection,
    index: Index,
    text: str,
    filters: Filters,
    *,
    limit: int = PAGE,
    page: int = 1,
    expand: bool = True,
) -> Found:
    query = parse(index, text, expand=expand)
    scores = ranking.scores(index, query, filters)
    # Clip ids are not in the index: they would double its words.
    if (named := catalogue.clip_named(connection, text.strip())) and named.id < index.size:
        scores[named.id] = filters.mask(index)[named.id]
        query.ignored.clear()
    results = with_clips(connection, ranking.best(scores, limit, (page - 1) * limit))
    total, likely = np.count_nonzero(scores > 0), np.count_nonzero(scores >= ranking.LIKELY)
    sought = {index.pairs.tags[place].id for term in query.terms if not term.negated for place, _ in term.readings}
    return Found(query, results, int(total), int(likely), additions(index, query), sought)


def additions(index: Index, query: Query) -> list[Addition]:
    tags = index.pairs.tags
    return [
        Addition(f"no {term.text}" if term.negated else term.text, tags[place].name, relation, term.negated)
        for term in query.terms
        for place, relation in term.readings
        if relation != "same"
    ]


def with_clips(connection: Connection, hits: Sequence[Hit]) -> list[Result]:
    clips = catalogue.clips_by_id(connection, [hit.clip for hit in hits])
    return [Result(clips[hit.clip], hit.score) for hit in hits if hit.clip in clips]


def clip_json(clip: Clip) -> dict[str, Any]:
    return {"clip_id": clip.name, "artist": clip.artist, "album": clip.album, "title": clip.title}
