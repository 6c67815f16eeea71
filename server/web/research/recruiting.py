"""Getting people in: the open link, invitations, and Prolific with its payment list."""

import csv
import io
from collections.abc import Sequence

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from earmark.server.errors import InputError
from earmark.server.store import Connection, consents, invitations, submissions
from earmark.server.store.submissions import Submission
from earmark.server.web.participants.prolific import study_link
from earmark.server.web.research import forms, wording
from earmark.server.web.research.forms import ID
from earmark.server.web.visit import campaign, download, settings

blueprint = Blueprint("recruiting", __name__)

STUDY_SETTINGS = ("prolific_minutes", "completion_code", "no_consent_code", "no_sound_code")
PAYMENT_COLUMNS = (
    "prolific_id",
    "study_id",
    "session_id",
    "status",
    "minutes",
    "words",
    "checked",
    "correct",
    "excluded",
)


@blueprint.get("/invite")
def index() -> str:
    with campaign().db.read() as connection:
        listing = invitations.page(connection, forms.page_number())
    return render_template("research/invite.html", listing=listing, study_link=study_link())


@blueprint.post("/invite")
def invite() -> ResponseReturnValue:
    def create(connection: Connection) -> str:
        invitations.create(connection, forms.text("note"), request.form.get("places", 0, type=int))
        return "The invitation is ready. Copy its link from the list."

    return forms.perform(create)


@blueprint.post(f"/invite/<{ID}:invitation>/revoke")
def revoke(invitation: int) -> ResponseReturnValue:
    def change(connection: Connection) -> str:
        invitations.set_revoked(connection, invitation, revoked := forms.switch())
        return "Revoked. Those who came in by it can still play." if revoked else "The invitation works again."

    return forms.perform(change)


@blueprint.post("/invite/prolific")
def set_up_study() -> ResponseReturnValue:
    def change(connection: Connection) -> str:
        changed = consents.configure(connection, {name: forms.text(name) for name in STUDY_SETTINGS})
        return "Saved. " + ("Give Prolific the study link." if changed.completion_code else "The study link is off.")

    return forms.perform(change)


@blueprint.get("/payments")
def payments() -> str:
    with campaign().db.read() as connection:
        listing = submissions.page(connection, forms.page_number())
        return render_template(
            "research/payments.html", listing=listing, standings=_standings(connection, listing.rows)
        )


@blueprint.get("/payments.csv")
def payment_list() -> Response:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(PAYMENT_COLUMNS)
    for row, state, seconds in _everyone():
        work = (f"{seconds / 60:.1f}", row.words, row.checked, row.correct, "yes" if row.excluded else "no")
        writer.writerow((row.prolific_id, row.study_id, row.session_id, state, *work))
    return download(file.getvalue(), "text/csv", "payments.csv")


@blueprint.get("/payments/completed.txt")
def approval_list() -> Response:
    """One id on a line, to paste into Prolific's bulk approval."""
    done = dict.fromkeys(row.prolific_id for row, state, _ in _everyone() if state == submissions.COMPLETED)
    return download("".join(f"{person}\n" for person in done), "text/plain", "completed.txt")


@blueprint.post("/payments/erase")
def erase_ids() -> ResponseReturnValue:
    def erase(connection: Connection) -> str:
        if not request.form.get("understood"):
            raise InputError("Nothing was erased. Tick the box to confirm.")
        return f"Erased {wording.count(submissions.erase_all(connection), 'submission')}. The evidence is kept."

    return forms.perform(erase)


def _everyone() -> list[tuple[Submission, str, int]]:
    with campaign().db.read() as connection:
        return _standings(connection, submissions.everyone(connection))


def _standings(connection: Connection, rows: Sequence[Submission]) -> list[tuple[Submission, str, int]]:
    played, needed = submissions.seconds_played(connection, [row.id for row in rows]), settings().prolific_seconds
    return [(row, submissions.standing(row, played[row.id], needed), played[row.id]) for row in rows]
