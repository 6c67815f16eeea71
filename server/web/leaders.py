"""Leaderboards, and where the visitor stands."""

import time
from typing import Any

from flask import Blueprint, abort, render_template, request

from earmark.game import levels
from earmark.server.store import standings
from earmark.server.store.players import DAY_SECONDS, Player
from earmark.server.web.visit import campaign, require_invitation, visitor

blueprint = Blueprint("leaders", __name__)

PLACES = 50


def today() -> int:
    return int(time.time() // DAY_SECONDS)


def level_of(player: Player | None) -> dict[str, Any]:
    level = levels.level(player.points if player else 0)
    return {"level": level.number, "title": level.title, "into": level.into, "span": level.span}


def standing_of(player: Player) -> dict[str, Any]:
    day = today()
    with campaign().db.read() as connection:
        record = standings.record(connection, player.id)
        daily = standings.entry(connection, day, player.id)
    return level_of(player) | {
        "name": player.name,
        "guest": player.role == "guest",
        "games": record.games,
        "best": record.best,
        "days": levels.days_in_a_row(record.days, day),
        "week": [earlier in record.days for earlier in range(day - 6, day + 1)],
        "place_today": daily and daily.place,
    }


@blueprint.get("/standing")
def standing() -> dict[str, Any]:
    return standing_of(visitor() or abort(403, "Play a game or sign in first."))


@blueprint.get("/leaders")
def board() -> str:
    require_invitation()
    day = None if request.args.get("of") == "all-time" else today()
    with campaign().db.read() as connection:
        entries = standings.leaders(connection, day, PLACES)
        player = visitor()
        own = standings.entry(connection, day, player.id) if player else None
    if own and own not in entries:
        entries.append(own)
    return render_template("leaders.html", entries=entries, own=own, daily=day is not None, level=levels.level)
