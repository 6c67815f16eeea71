"""The catalogue: search, listen and correct tags.

It shows players the answers and outsiders the collection, so all of it, audio and API included, is behind one gate:
researchers only, until one of them opens it.
"""

from flask import Blueprint, abort, request
from flask.blueprints import BlueprintSetupState

from earmark.server.library.search.index import Keeper
from earmark.server.web.catalogue import api, pages, voting
from earmark.server.web.visit import require_researcher, settings, visitor

blueprint = Blueprint("catalogue", __name__, url_prefix="/catalogue")
blueprint.register_blueprint(pages.blueprint)
blueprint.register_blueprint(api.blueprint, url_prefix="/api")
blueprint.register_blueprint(voting.blueprint, url_prefix="/api")


@blueprint.record_once
def keep_index(state: BlueprintSetupState) -> None:
    state.app.extensions["search"] = Keeper(state.app.extensions["campaign"])


@blueprint.before_request
def gate() -> None:
    player = visitor()
    if settings().catalogue_open or (player and player.is_researcher):
        return
    if player is None and "text/html" in request.accept_mimetypes.values():
        require_researcher()  # sends them to sign in
    abort(403, "The catalogue is not open. Only the campaign's researchers can see it.")
