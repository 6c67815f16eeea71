"""The catalogue's pages, its audio and its M3U files."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import msgspec
import numpy as np
from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from earmark.game.categories import CATEGORIES
from earmark.server.library.search import clouds, playlists, results, similar
from earmark.server.library.search.ranking import LIKELY
from earmark.server.library.search.results import Result
from earmark.server.store import Connection, catalogue, profiles, settings
from earmark.server.store.catalogue import Clip
from earmark.server.store.paging import PAGE_ROWS
from earmark.server.web import visit
from earmark.server.web.audio import send_clip, tickets
from earmark.server.web.catalogue import asking, voting
from earmark.server.web.visit import campaign, visitor

blueprint = Blueprint("pages", __name__)

SIMILAR = 10
RECOMMENDED = 8
FAVOURITES = 40


@blueprint.context_processor
def shared() -> dict[str, Any]:
    return {"address": address, "obstacle": voting.obstacle(), "obstacles": voting.OBSTACLES, "likely": LIKELY}


def address(page: str = "", /, **arguments: object) -> str:
    """A page of the catalogue. Cheaper than `url_for`, which a page of results would call some hundred times."""
    query = urlencode({name: value for name, value in arguments.items() if value not in (None, "")})
    return f"{request.script_root}/catalogue{page and '/'}{page}{query and '?'}{query}"


@blueprint.get("/", strict_slashes=False)
def search() -> str:
    ask, index = asking.asked(), asking.index()
    front = not (ask.q.strip() or ask.artist or ask.among != "all" or ask.page > 1)
    with campaign().db.read() as connection:
        found = asking.search(connection, index, ask)
        marks = _marks(connection, found.results)
    cloud = asking.shared_cloud(index, "") if front else None
    return render_template("catalogue/search.html", ask=ask, found=found, marks=marks, cloud=cloud)


@blueprint.get("/artist")
def artist() -> str:
    ask, index = asking.asked(), asking.index()
    if not ask.artist:
        abort(404, "There is no such artist.")
    cloud = asking.shared_cloud(index, ask.artist)
    with campaign().db.read() as connection:
        found = asking.search(connection, index, ask)
        marks = _marks(connection, found.results)
    name = index.names.artists[index.names.artist[np.argmax(index.names.by(ask.artist))]]
    return render_template("catalogue/artist.html", ask=ask, name=name, found=found, marks=marks, cloud=cloud)


@blueprint.get("/clip")
def clip() -> str:
    ask, index = msgspec.structs.replace(asking.asked(), limit=SIMILAR), asking.index()
    with campaign().db.read() as connection:
        seed = asking.clip_named(connection, ask.id)
        cloud = asking.clouds_of(connection, [seed])[seed.id]
        witnesses = similar.witnesses(connection, index, seed.id, cloud)
        alike = asking.alike(connection, index, ask, seed, cloud)
        marks = _marks(connection, alike)
    shown = {"clip": seed, "cloud": cloud, "witnesses": witnesses, "alike": alike, "marks": marks}
    return render_template("catalogue/clip.html", ask=ask, categories=CATEGORIES, **shown)


@blueprint.get("/clip/cloud")
def clip_cloud() -> str:
    """The part of a page that a vote changes."""
    with campaign().db.read() as connection:
        seed = asking.clip_named(connection, asking.asked().id)
        return render_template("catalogue/cloud.html", clip=seed, cloud=asking.clouds_of(connection, [seed])[seed.id])


@blueprint.get("/playlist")
def playlist() -> str:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        made = asking.playlist(connection, index, ask) if ask.id or ask.q.strip() or ask.artist else None
        marks = _marks(connection, made.results if made else [])
    return render_template("catalogue/playlist.html", ask=ask, made=made, marks=marks)


@blueprint.get("/playlist.m3u")
def m3u() -> Response:
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        made = asking.playlist(connection, index, ask)

    def audio_address(clip: Clip) -> str:
        if visit.settings().catalogue_open:
            return url_for(".audio", clip=clip.id, _external=True)
        # A music player has no session, so a closed catalogue's file holds tickets, as a game's page does.
        return request.root_url.rstrip("/") + tickets().address(0, 0, 0, clip.id)

    text = playlists.as_m3u(made.title, [result.clip for result in made.results], audio_address)
    return visit.download(text, "audio/x-mpegurl", "playlist.m3u")


@blueprint.get("/audio/<int(max=2147483647):clip>.mp3")
def audio(clip: int) -> ResponseReturnValue:
    with campaign().db.read() as connection:
        if not catalogue.clips_by_id(connection, [clip]):
            abort(404, "There is no such clip.")
    return send_clip(clip)


@blueprint.get("/profile")
def profile() -> str:
    player = visitor()
    if player is None:
        return render_template("catalogue/profile.html", history=None)
    ask, index = asking.asked(), asking.index()
    with campaign().db.read() as connection:
        history = profiles.history(connection, player.id, ask.page)
        tags = profiles.favourite_tags(connection, player.id, FAVOURITES)
        uses, known = {tag.id: tag.clips for tag in tags}, profiles.clips_known(connection, player.id)
        picks = results.with_clips(connection, playlists.recommended(index, uses, known, RECOMMENDED))
        marks = _marks(connection, picks)
    sized = zip(tags, clouds.sizes([tag.clips**0.5 for tag in tags]), strict=True)
    favourites = sorted(sized, key=lambda pair: pair[0].name.casefold())
    shown = {"history": history, "favourites": favourites, "picks": picks, "marks": marks, "known": len(known)}
    return render_template("catalogue/profile.html", day=_day, page_rows=PAGE_ROWS, **shown)


@blueprint.post("/switch")
def switch() -> ResponseReturnValue:
    visit.require_researcher()
    with campaign().db.write() as connection:
        settings.change(connection, catalogue_open=request.form.get("open", ""))
    return redirect(address())


def _day(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%d %b %Y}".lstrip("0")


def _marks(connection: Connection, listed: list[Result]) -> dict[int, list[clouds.Mark]]:
    return asking.clouds_of(connection, [result.clip for result in listed])
