"""Playable clips, with Range requests. No header tells one clip from another: no ETag, date or file name."""

import os
from collections.abc import Container, Iterable
from pathlib import Path
from typing import BinaryIO
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import current_app, request
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response
from werkzeug.wsgi import wrap_file

from earmark.server.store import Campaign
from earmark.server.tickets import Tickets
from earmark.server.web.visit import campaign

HEADERS = [
    ("Content-Type", "audio/mpeg"),
    ("Accept-Ranges", "bytes"),
    ("Cache-Control", "private, max-age=600"),
    ("X-Content-Type-Options", "nosniff"),
]
BLOCK_BYTES = 2**20


def tickets() -> Tickets:
    issuer: Tickets = current_app.extensions["tickets"]
    return issuer


def send_clip(clip: int) -> Response:
    """For a view that has decided that the visitor may hear this clip."""
    return _respond(campaign().audio_path(clip), request.environ)


def redeem(
    source: Campaign, issuer: Tickets, retired: Container[int], environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    """A game's audio. The ticket is the permission, so this needs no session, database, thread or Flask."""
    try:
        if (clip := issuer.clip(environ["PATH_INFO"])) is None or clip in retired:
            raise NotFound("There is no such clip, or this address is over a week old.")
        if "HTTP_RANGE" in environ or environ["REQUEST_METHOD"] != "GET":
            return _respond(source.audio_path(clip), environ)(environ, start_response)
        file = _open(source.audio_path(clip))
    except HTTPException as error:
        return error(environ, start_response)
    # The game's page asks for whole clips, hundreds a second in a crowd. The server sends those straight from the file.
    start_response("200 OK", [*HEADERS, ("Content-Length", str(os.fstat(file.fileno()).st_size))])
    return wrap_file(environ, file, BLOCK_BYTES)


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb", buffering=0)
    except FileNotFoundError:
        raise NotFound("This clip has no audio.") from None


def _respond(path: Path, environ: WSGIEnvironment) -> Response:
    with _open(path) as file:
        sound = file.read()
    return Response(sound, headers=HEADERS).make_conditional(environ, accept_ranges=True, complete_length=len(sound))
