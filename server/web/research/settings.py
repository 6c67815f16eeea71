"""The campaign's settings. A form that is refused comes back with what was typed."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import asdict

from earmark.server.errors import InputError
from earmark.server.store import consents, researchers
from earmark.server.web.visit import accepts, campaign, settings

blueprint = Blueprint("settings", __name__, url_prefix="/settings")

FORM_BYTES = 2**20  # the longest consent text, in a script whose every letter takes nine bytes in a form


@blueprint.get("")
def index() -> str:
    return _page(asdict(settings()))


@blueprint.post("")
@accepts(FORM_BYTES)
def save() -> ResponseReturnValue:
    # A checkbox follows a hidden field of its name, so the last value is the one in force.
    changes = {name: values[-1] for name, values in request.form.lists() if name != "csrf_token"}
    try:
        with campaign().db.write() as connection:
            changed = consents.configure(connection, changes)
    except InputError as error:
        flash(f"Nothing was saved. {error}", "error")
        return _page(asdict(settings()) | changes), 400
    asked_again = changed.consent_version > settings().consent_version
    flash("Saved." + (" Everyone is asked to accept this consent text before they play." if asked_again else ""))
    return redirect(url_for(".index"), 303)


def _page(values: dict[str, Any]) -> str:
    with campaign().db.read() as connection:
        return render_template(
            "research/settings.html",
            values=values,
            versions=consents.versions(connection),
            researchers=researchers.names(connection),
        )
