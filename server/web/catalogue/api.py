"""The JSON API's reading half. docs/catalogue.md describes it."""

from collections.abc import Sequence
from typing import Any

import msgspec
from flask import Blueprint, request, url_for

from earmark.server.library.search import completion, similar
from earmark.server.library.search.clouds import Mark
from earmark.server.library.search.results import Result, clip_json
from earmark.server.store.catalogue import Clip
from earmark.server.web.catalogue import asking
from earmark.server.web.visit import campaign

blueprint = Blueprint("api", __name__)

Json = dict[str, Any]


@blueprint.get("/search")
def search() -> Json:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        found = asking.search(connection, index, ask)
    return found.as_json() | {"page": ask.page, "results": _listed(found.results)}


@blueprint.get("/complete")
def complete() -> Json:
    index = asking.index()
    with campaign().db.read() as connection:
        return {"completions": completion.complete(connection, index, request.args.get("q", ""))}


@blueprint.get("/clip")
def clip() -> Json:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        found = asking.clip_named(connection, ask.id)
        cloud = asking.clouds_of(connection, [found])[found.id]
        witnesses = similar.witnesses(connection, index, found.id, cloud)
    tags = [mark_json(mark) | {"because": [other.name for other in witnesses.get(mark.tag, [])]} for mark in cloud]
    details = {"licence": found.licence, "start": found.start, "seconds": found.seconds, "audio": _audio(found)}
    return clip_json(found) | details | {"tags": tags}


@blueprint.get("/similar")
def alike() -> Json:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        seed = asking.clip_named(connection, ask.id)
        cloud = [] if ask.by == "sound" else asking.clouds_of(connection, [seed])[seed.id]
        return {"results": _listed(asking.alike(connection, index, ask, seed, cloud))}


@blueprint.get("/cloud")
def cloud() -> Json:
    return {"tags": msgspec.to_builtins(asking.shared_cloud(asking.index(), asking.asked().artist))}


@blueprint.get("/playlist")
def playlist() -> Json:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        made = asking.playlist(connection, index, ask)
    return {"title": made.title, "results": _listed(made.results)}


def mark_json(mark: Mark) -> Json:
    return {name: value for name, value in msgspec.structs.asdict(mark).items() if name != "tag_id"}


def _listed(results: Sequence[Result]) -> list[Json]:
    return [result.as_json() | {"audio": _audio(result.clip)} for result in results]


def _audio(clip: Clip) -> str | None:
    return url_for("catalogue.pages.audio", clip=clip.id) if clip.ready else None
