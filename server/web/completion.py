"""Tag completion, for the game and the catalogue. It is told nothing of any clip, so it can give none away."""

from flask import Blueprint, abort, request

from earmark.server.web.visit import require_invitation, settings, visitor, vocabulary

blueprint = Blueprint("completion", __name__)


@blueprint.get("/api/tags")
def tags() -> dict[str, list[str]]:
    if not settings().catalogue_open:
        require_invitation()
        if visitor() is None:
            abort(403, "Start a game or sign in first.")
    return {"tags": vocabulary().complete(request.args.get("q", ""), category=request.args.get("category"))}
