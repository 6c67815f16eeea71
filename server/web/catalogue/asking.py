"""What a request asks of the catalogue, and the answers that pages and the API share."""

from typing import Annotated, NamedTuple

import msgspec
from flask import abort, current_app, request
from msgspec import Meta

from earmark.server.errors import InputError
from earmark.server.library.search import clouds, playlists, ranking, results, similar
from earmark.server.library.search.clouds import Mark, Share
from earmark.server.library.search.index import Index
from earmark.server.library.search.query import LONGEST_QUERY, Query, parse
from earmark.server.library.search.ranking import Among, Filters
from earmark.server.library.search.results import Found, Result
from earmark.server.store import Connection, catalogue
from earmark.server.store.catalogue import Clip
from earmark.server.web.visit import visitor

CLOUD_TAGS = 80


class Asked(msgspec.Struct, frozen=True):
    """The query string."""

    q: Annotated[str, Meta(max_length=LONGEST_QUERY)] = ""
    id: str = ""
    artist: str = ""
    among: Among = "all"
    playable: bool = False
    expand: bool = True
    by: similar.By = "both"
    other_artists: bool = False
    page: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    limit: Annotated[int, Meta(ge=1, le=playlists.LONGEST)] = results.PAGE


class Playlist(NamedTuple):
    title: str
    results: list[Result]
    query: Query | None


def asked() -> Asked:
    try:
        return msgspec.convert({name: value for name, value in request.args.items() if value}, Asked, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The address is not valid: {str(error).replace('$.', '')}.") from error


def index() -> Index:
    """Call it before opening a transaction: it may open one of its own."""
    current: Index = current_app.extensions["search"].current()
    return current


def clip_named(connection: Connection, name: str) -> Clip:
    return catalogue.clip_named(connection, name) or abort(404, "There is no such clip.")


def clouds_of(connection: Connection, clips: list[Clip]) -> dict[int, list[Mark]]:
    player = visitor()
    return clouds.of_clips(connection, [clip.id for clip in clips], player.id if player else None)


def search(connection: Connection, index: Index, ask: Asked) -> Found:
    filters = Filters(ask.artist, ask.among, ask.playable)
    return results.search(connection, index, ask.q, filters, limit=ask.limit, page=ask.page, expand=ask.expand)


def alike(connection: Connection, index: Index, ask: Asked, clip: Clip, cloud: list[Mark]) -> list[Result]:
    scores = similar.likeness(index, clip.id, cloud, ask.by, other_artists=ask.other_artists, playable=ask.playable)
    return results.with_clips(connection, ranking.best(scores, ask.limit, (ask.page - 1) * ask.limit))


def playlist(connection: Connection, index: Index, ask: Asked) -> Playlist:
    """From the seed clip `id`, or else from the description `q` and the filters."""
    query = None
    if ask.id:
        seed = clip_named(connection, ask.id)
        cloud = clouds_of(connection, [seed])[seed.id]
        scores = similar.likeness(index, seed.id, cloud, ask.by, other_artists=ask.other_artists, playable=True)
        title, first = f"Like {seed.title or seed.name}", seed.id if seed.ready else None
    elif ask.q.strip() or ask.artist:
        query = parse(index, ask.q, expand=ask.expand)
        scores = ranking.scores(index, query, Filters(ask.artist, ask.among, playable=True))
        title, first = ask.q.strip() or ask.artist, None
    else:
        raise InputError("A playlist needs a description or a clip to start from.")
    return Playlist(title, results.with_clips(connection, playlists.varied(index, scores, ask.limit, first)), query)


def shared_cloud(index: Index, artist: str) -> list[Share]:
    """An artist's, or with none the whole collection's."""
    if not artist:
        return clouds.of_many(index, index.pairs.totals, CLOUD_TAGS)
    clips = index.names.by(artist)
    if not clips.any():
        abort(404, "There is no such artist.")
    return clouds.of_many(index, index.pairs.totals_among(clips), CLOUD_TAGS)
