"""A person's own data: see what there is, download it, or withdraw."""

import msgspec
from flask import Blueprint, Response, abort, render_template, request

from earmark.server.errors import InputError
from earmark.server.store import archives, jobs, personal, withdrawal
from earmark.server.store.players import Player
from earmark.server.web import visit
from earmark.server.web.throttle import throttle
from earmark.server.web.visit import campaign, sign_out, visitor

blueprint = Blueprint("own_data", __name__, url_prefix="/me")


@blueprint.get("/data")
def overview() -> str:
    player = visitor()
    with campaign().db.read() as connection:
        held = personal.summary(connection, player.id) if player else None
    return render_template("participants/own_data.html", held=held)


@blueprint.get("/data.json")
def download() -> Response:
    player = _known_visitor()
    throttle("own data", player.id)
    with campaign().db.read() as connection:
        content = msgspec.json.format(msgspec.json.encode(personal.copy(connection, player.id)), indent=1).decode()
    return visit.download(content, "application/json", "my-earmark-data.json")


@blueprint.post("/withdraw")
def withdraw() -> str:
    player = _known_visitor()
    if not request.form.get("understood"):
        raise InputError("Nothing was deleted. Tick the box to confirm that you want to withdraw.")
    with campaign().db.write() as connection:
        withdrawal.withdraw(connection, player.id)
        jobs.enqueue(connection, "erase", player=player.id)
    archives.prune(campaign())
    sign_out()
    return render_template("participants/withdrawn.html")


def _known_visitor() -> Player:
    return visitor() or abort(403, "Sign in, or use the browser that you played in.")
