"""Consent before play. What is recorded is the version that was on the page, and only while it is still in force."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from earmark.server.store import consents, submissions
from earmark.server.web.participants.prolific import STUDY, submission_in_hand
from earmark.server.web.visit import campaign, ensure_player, next_address, require_invitation, settings, visitor

blueprint = Blueprint("consent", __name__)


@blueprint.get("/consent")
def read() -> ResponseReturnValue:
    if not settings().consent_version:
        return redirect(next_address())
    player = visitor()
    accepted = player.consent if player else 0
    return render_template("participants/consent.html", accepted=accepted, next=next_address())


@blueprint.post("/consent")
def accept() -> ResponseReturnValue:
    require_invitation()
    player = ensure_player()
    with campaign().db.write() as connection:
        consents.accept(connection, player.id, request.form.get("version", 0, type=int))
        submission = submission_in_hand(connection)
        if submission and submission.state == submissions.NO_CONSENT:
            submissions.change(connection, submission.id, state=submissions.ARRIVED)
    return redirect(next_address(), 303)


@blueprint.post("/consent/decline")
def decline() -> ResponseReturnValue:
    with campaign().db.write() as connection:
        submission = submission_in_hand(connection)
        if submission and submission.state in (submissions.ARRIVED, submissions.PLAYING):
            submissions.change(connection, submission.id, state=submissions.NO_CONSENT)
    return redirect(STUDY, 303) if submission else render_template("participants/declined.html", next=next_address())
