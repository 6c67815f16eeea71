"""The game page, the door that makes a visitor a guest, and the words that the page completes."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, render_template, request

from earmark.game.pairing import FRIEND_CODE
from earmark.game.tags import Vocabulary
from earmark.server.store import games
from earmark.server.store.submissions import ARRIVED, COMPLETED, PLAYING
from earmark.server.web.leaders import level_of
from earmark.server.web.participants.prolific import STUDY, submission_in_hand
from earmark.server.web.visit import (
    admitted,
    campaign,
    ensure_player,
    next_address,
    require_invitation,
    settings,
    visitor,
    vocabulary,
)

blueprint = Blueprint("play", __name__)

SENT_WORDS = 3000  # about 45 KB, which keeps the page under 150 KB


@blueprint.get("/")
def page() -> str:
    friend = request.args.get("friend", "")
    if friend and not FRIEND_CODE.fullmatch(friend):
        abort(400, "That friend link is not complete. Ask your friend to send it again.")
    seated = False
    if player := visitor():
        with campaign().db.read() as connection:
            seated = games.is_seated(connection, player.id)
    return render_template("play/game.html", friend=friend, seated=seated, standing=level_of(player))


@blueprint.post("/enter")
def enter() -> dict[str, Any]:
    """Make the visitor a guest. `next` is a page that they must see before they play; `heard`: the sound is checked."""
    require_invitation()
    if ensure_player().obstacle(settings()) == "consent":
        return {"next": "/consent?" + urlencode({"next": next_address()})}
    admitted()
    with campaign().db.read() as connection:
        submission = submission_in_hand(connection)
    if submission and submission.state == ARRIVED:  # or they would play unpaid
        return {"next": STUDY}
    return {"next": None, "heard": bool(submission and submission.state in (PLAYING, COMPLETED))}


@blueprint.get("/vocabulary")
def words() -> dict[str, Any]:
    """For completion in the page. It is the same for every clip."""
    admitted()
    return _offer(vocabulary())


@lru_cache(maxsize=1)
def _offer(current: Vocabulary) -> dict[str, Any]:
    tags = current.words()
    return {"tags": tags[:SENT_WORDS], "whole": len(tags) <= SENT_WORDS}
