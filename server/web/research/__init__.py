"""The researcher's area. One guard stands before all of it, so no page can forget to check."""

from flask import Blueprint

from earmark.server import proxy
from earmark.server.web.research import (
    clips,
    dashboard,
    exports,
    forms,
    history,
    people,
    recruiting,
    settings,
    tags,
    uploads,
    wording,
)
from earmark.server.web.visit import require_researcher

blueprint = Blueprint("research", __name__, url_prefix="/research")
blueprint.before_request(require_researcher)
blueprint.context_processor(lambda: {"say": wording, "here": forms.here, "frame": history.frame, "proxy": proxy})
for part in (clips, dashboard, exports, history, people, recruiting, settings, tags, uploads):
    blueprint.register_blueprint(part.blueprint)
