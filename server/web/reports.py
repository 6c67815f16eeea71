"""Reporting a clip or a partner. The page knows neither by name, so both are found from what it does know."""

import time
from typing import Annotated

from flask import Blueprint, abort
from msgspec import Meta, Struct

from earmark.server.store import reports
from earmark.server.web.audio import tickets
from earmark.server.web.throttle import throttle
from earmark.server.web.visit import admitted, body, campaign

blueprint = Blueprint("reports", __name__)

REASONS = {
    "clip": {"broken": "It is silent or does not play properly", "wrong": "It is not music, or it is offensive"},
    "partner": {"abuse": "Offensive words", "cheating": "Cheating, or junk tags", "silent": "Not taking part"},
}


class Report(Struct):
    reason: str
    audio: str
    game: Annotated[int, Meta(ge=0, le=2**53)] | None = None


@blueprint.app_context_processor
def reasons() -> dict[str, object]:
    return {"report_reasons": REASONS}


@blueprint.post("/reports")
def file() -> dict[str, str]:
    player, report = admitted(), body(Report)
    throttle("reports", player.id)
    about_partner = report.reason in REASONS["partner"] and report.game is not None
    if not (about_partner or report.reason in REASONS["clip"]):
        abort(400, "Choose one of the reasons.")
    clip = tickets().clip(report.audio) or abort(400, "There is no such clip.")
    with campaign().db.write() as connection:
        mates = [player.id] if report.game is None else reports.tablemates(connection, report.game)
        if player.id not in mates:
            abort(403, "You did not play in that game.")
        partner = next((mate for mate in mates if about_partner and mate != player.id), None)
        # A replay has no seat; the clip in hand is the researcher's lead to it.
        reports.file(connection, player.id, report.reason, time.time(), report.game, partner, None if partner else clip)
    return {"status": "filed"}
