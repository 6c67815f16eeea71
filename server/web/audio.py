"""Playable clips, with Range requests. No header tells one clip from another: no ETag, date or file name."""

from flask import Blueprint, Response, abort, current_app, request

from earmark.server.tickets import PREFIX, Tickets
from earmark.server.web.visit import campaign, on_loop

blueprint = Blueprint("audio", __name__)


def tickets() -> Tickets:
    issuer: Tickets = current_app.extensions["tickets"]
    return issuer


def send_clip(clip: int) -> Response:
    try:
        sound = campaign().audio_path(clip).read_bytes()
    except FileNotFoundError:
        abort(404, "This clip has no audio.")
    response = Response(sound, mimetype="audio/mpeg", headers={"Cache-Control": "private, max-age=600"})
    response.make_conditional(request, accept_ranges=True, complete_length=len(sound))
    return response


@blueprint.get(f"{PREFIX}<ticket>")
@on_loop
def by_ticket(ticket: str) -> Response:
    clip = tickets().clip(ticket)
    if clip is None:
        abort(404, "There is no such clip.")
    return send_clip(clip)
