"""Coming in by invitation. Opening the link uses no place, so a mail scanner or a link preview cannot spend it."""

from flask import Blueprint, abort, redirect, render_template
from flask.typing import ResponseReturnValue

from earmark.server.store import invitations
from earmark.server.web.visit import campaign, ensure_player, visitor

blueprint = Blueprint("invitation", __name__)


@blueprint.get("/join/<token>")
def read(token: str) -> ResponseReturnValue:
    if _admitted():
        return redirect("/")
    _require_open(token)
    return render_template("participants/invitation.html")


@blueprint.post("/join/<token>")
def accept(token: str) -> ResponseReturnValue:
    if not _admitted():
        _require_open(token)
        player = ensure_player()
        with campaign().db.write() as connection:
            invitations.accept(connection, token, player.id)
    return redirect("/consent", 303)


def _admitted() -> bool:
    player = visitor()
    return bool(player and player.is_invited)


def _require_open(token: str) -> None:
    with campaign().db.read() as connection:
        invitation = invitations.find(connection, token) if token.isprintable() else None
    if invitation is None:
        abort(404, "There is no such invitation. Check that you copied the whole link.")
    if not invitation.open:
        abort(410, invitations.CLOSED)
