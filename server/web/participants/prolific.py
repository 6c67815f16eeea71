"""Prolific by link: arrive, consent, check the sound, play for the set time, and take a code back.

A code is sent only to a submission that has reached its state. People leave by a link, because the content security
policy would block a redirect that follows a form.
"""

import re
from hashlib import blake2b
from hmac import compare_digest
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from earmark.server.store import Connection, submissions
from earmark.server.store.submissions import ARRIVED, COMPLETED, NO_CONSENT, NO_SOUND, TO_REVIEW, Submission
from earmark.server.web.visit import campaign, ensure_player, settings, sign_in, sign_out, visitor

blueprint = Blueprint("prolific", __name__)

STUDY = "/study"
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
RETURN_ADDRESS = "https://app.prolific.com/submissions/complete?cc="
EXCLUDED = "The researchers have ended your part in this study. You can write to them through Prolific."
_IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")  # never a formula in the payment list


def study_link() -> str:
    """What the researcher gives Prolific, which fills in the placeholders."""
    placeholders = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
    return f"{url_for('participants.prolific.arrive', key=_key(), _external=True)}?{placeholders}"


def submission_in_hand(connection: Connection) -> Submission | None:
    player, submission = visitor(), session.get("submission")
    return submissions.find(connection, submission, player.id) if player and submission else None


def require_submission(connection: Connection) -> Submission:
    return submission_in_hand(connection) or abort(
        404, "Open the study from Prolific, and you carry on where you were."
    )


@blueprint.get("/prolific/<key>")
def arrive(key: str) -> ResponseReturnValue:
    if not (settings().completion_code and compare_digest(key.encode(), _key().encode())):
        abort(404, "This study is not open. Please tell the researchers through Prolific.")
    if (present := visitor()) and present.is_researcher:
        abort(409, "The link works, but it would sign you out as a researcher. Try it in a private window.")
    person, study, visit = (request.args.get(name, "").strip() for name in PARAMETERS)
    for name, value in zip(PARAMETERS, (person, study, visit), strict=True):
        if not _IDENTIFIER.fullmatch(value):
            abort(400, f"The link lacks a valid {name}. Open the study from Prolific, which fills it in.")
    with campaign().db.read() as connection:
        known = submissions.player_behind(connection, person, study, visit)
        if not known and present and submissions.came_as(connection, present.id, person):
            known = present
        if not known and submissions.is_excluded(connection, person):
            abort(403, EXCLUDED)
    if known and known != present and known.role != "guest":  # a link is no password
        return redirect(url_for("accounts.sign_in", next=request.full_path))
    if known is None or known != present:
        sign_out()  # a shared computer may still hold someone else's session
    player = known or ensure_player()
    sign_in(player)
    with campaign().db.write() as connection:
        session["submission"] = submissions.arrive(connection, player.id, person, study, visit)
    return redirect(STUDY)  # takes the ids out of the address bar


@blueprint.get(STUDY)
def study() -> ResponseReturnValue:
    submission, state, seconds = _standing()
    player, chosen = visitor(), settings()
    codes = {COMPLETED: chosen.completion_code, NO_CONSENT: chosen.no_consent_code, NO_SOUND: chosen.no_sound_code}
    if state in codes:
        return render_template("participants/leaving.html", state=state, code=codes[state], address=RETURN_ADDRESS)
    obstacle = player and player.obstacle(chosen)
    if obstacle == "consent":
        return redirect(url_for("participants.consent.read", next=STUDY))
    if obstacle or state == TO_REVIEW:
        abort(403, EXCLUDED)
    if state == ARRIVED:
        return render_template("participants/sound_check.html", misses=submission.misses)
    return render_template("participants/study.html", seconds=seconds)


@blueprint.get(f"{STUDY}/progress")
def progress() -> dict[str, Any]:
    _, state, seconds = _standing()
    return {"state": state, "seconds": seconds, "needed": settings().prolific_seconds}


def _standing() -> tuple[Submission, str, int]:
    with campaign().db.read() as connection:
        submission = require_submission(connection)
        seconds = submissions.seconds_played(connection, [submission.id])[submission.id]
    state = submissions.standing(submission, seconds, settings().prolific_seconds)
    if state == COMPLETED != submission.state:  # it stays completed even if the set time is raised later
        with campaign().db.write() as connection:
            submissions.change(connection, submission.id, state=state)
    return submission, state, seconds


def _key() -> str:
    """The link admits people without an invitation, so it must not be guessable."""
    return blake2b(b"prolific", key=campaign().secret, digest_size=10).hexdigest()
