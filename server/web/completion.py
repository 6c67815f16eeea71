"""Tag completion, for the game and the catalogue. It is told nothing of any clip, so it can give none away."""

from flask import Blueprint, abort, current_app, request

from earmark.game.tags import Vocabulary
from earmark.server.web.visit import require_invitation, settings, visitor

blueprint = Blueprint("completion", __name__)


def vocabulary() -> Vocabulary:
    current: Vocabulary = current_app.extensions["stock"].vocabulary
    return current


@blueprint.get("/api/tags")
def tags() -> dict[str, list[str]]:
    if not settings().catalogue_open:
        require_invitation()
        if visitor() is None:
            abort(403, "Start a game or sign in first.")
    return {"tags": vocabulary().complete(request.args.get("q", ""), category=request.args.get("category"))}
