"""Players' reports, and the history of moderation with its undo."""

from typing import Any

from flask import Blueprint, render_template, session
from flask.typing import ResponseReturnValue

from earmark.server.store import casework, moderation, steps
from earmark.server.web.research import forms
from earmark.server.web.research.forms import ID, found
from earmark.server.web.visit import campaign, visitor

blueprint = Blueprint("history", __name__)


def frame() -> dict[str, Any]:
    """What every page of the area shows around its content: open reports, and the step just taken."""
    step = session.pop("step", None)
    with campaign().db.read() as connection:
        return {"reports": casework.open_count(connection), "step": step and steps.find(connection, step)}


@blueprint.get("/reports")
def reports() -> str:
    show = forms.choice("show", ("open", "closed"))
    with campaign().db.read() as connection:
        listing = casework.page(connection, forms.page_number(), handled=show == "closed")
        words = casework.partners_words(connection, [report.id for report in listing.rows])
    return render_template("research/reports.html", listing=listing, words=words, show=show)


@blueprint.post(f"/reports/<{ID}:report>/close")
def close(report: int) -> ResponseReturnValue:
    return forms.moderate(lambda connection, by: moderation.set_handled(connection, by, report, forms.switch()))


@blueprint.get("/history")
def index() -> str:
    with campaign().db.read() as connection:
        return render_template("research/history.html", listing=steps.page(connection, forms.page_number()))


@blueprint.post(f"/history/<{ID}:step>/undo")
def undo(step: int) -> ResponseReturnValue:
    return forms.perform(lambda connection: f"Undone: {moderation.undo(connection, found(visitor()).id, step)}.")
