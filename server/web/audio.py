"""Playable clips, with Range requests. No header tells one clip from another: no ETag, date or file name."""

from collections.abc import Container
from pathlib import Path
from wsgiref.types import WSGIEnvironment

from flask import current_app, request
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response

from earmark.server.store import Campaign
from earmark.server.tickets import Tickets
from earmark.server.web.visit import campaign

HEADERS = {"Cache-Control": "private, max-age=600", "X-Content-Type-Options": "nosniff"}


def tickets() -> Tickets:
    issuer: Tickets = current_app.extensions["tickets"]
    return issuer


def send_clip(clip: int) -> Response:
    """For a view that has decided that the visitor may hear this clip."""
    return _respond(campaign().audio_path(clip), request.environ)


def redeem(
    source: Campaign, issuer: Tickets, retired: Container[int], environ: WSGIEnvironment
) -> Response | HTTPException:
    """A game's audio. The ticket is the permission, so this needs no session, database, thread or Flask."""
    try:
        if (clip := issuer.clip(environ["PATH_INFO"])) is None or clip in retired:
            raise NotFound("There is no such clip, or this address is over a week old.")
        return _respond(source.audio_path(clip), environ)
    except HTTPException as error:
        return error


def _respond(path: Path, environ: WSGIEnvironment) -> Response:
    try:
        sound = path.read_bytes()
    except FileNotFoundError:
        raise NotFound("This clip has no audio.") from None
    response = Response(sound, mimetype="audio/mpeg", headers=HEADERS)
    return response.make_conditional(environ, accept_ranges=True, complete_length=len(sound))
