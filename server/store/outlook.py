"""The forecast for this campaign: where it stands, its own rates, and what a goal would still take."""

import time
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, func, select

from earmark.engine.forecast import Rates, listens_for
from earmark.game.deal import kind_due
from earmark.game.rules import BONUS_EVERY, REVEAL_SECONDS, Rules
from earmark.server.store import findings, settings
from earmark.server.store.conditions import CLIP_LABELLED
from earmark.server.store.players import DAY_SECONDS
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.testimony import listens

TARGET = 0.9
LEAST_LISTENS = 50  # before the campaign's own pace is believed
_PACE_DAYS = 7


class Position(NamedTuple):
    clips: int
    covered: int
    """Clips with a yes label."""
    listens: int
    rates: Rates
    measured: list[str]
    """The rates that are the campaign's own. The others are assumed."""

    def listens_behind(self) -> float:
        """The listens a clip at which these rates would have brought a new campaign this far."""
        return listens_for(self.covered / max(self.clips, 1), self.rates) or 0.0

    def hours_to(self, target: float) -> float | None:
        """Of listening, summed over people. None if these rates never get there."""
        if self.covered >= target * self.clips:
            return 0.0
        needed = listens_for(target, self.rates)
        return needed and (needed - self.listens_behind()) * self.clips * self.rates.seconds_per_listen / 3600


def position(connection: Connection) -> Position:
    count, covered = connection.execute(
        select(func.count(), func.count(case((CLIP_LABELLED, 1)))).where(~clips.c.retired)
    ).one()
    heard = connection.execute(select(func.count()).where(listens.c.kind != "bonus")).scalar_one()
    own = findings.rates(connection) | _pace(connection)
    assumed = assumed_rates(settings.load(connection).rules)
    return Position(count, covered, heard, replace(assumed, **own), sorted(own))


def assumed_rates(rules: Rules) -> Rates:
    """With the mix of rounds that a game under these rules has."""
    rounds = min(max(round(rules.game_seconds / Rates.seconds_per_listen), 1), 20 * BONUS_EVERY)
    kinds = [kind_due(rules, number + 1) for number in range(rounds)]
    return Rates(describing_share=kinds.count("describe") / rounds, verifying_share=kinds.count("verify") / rounds)


def outlook(connection: Connection) -> dict[str, Any]:
    """`hours` of listening until `target` of the `clips` are `covered`, and `days` at the last week's pace, or None."""
    now = position(connection)
    hours = now.hours_to(TARGET)
    week = select(func.min(listens.c.at), func.sum(listens.c.seconds + REVEAL_SECONDS))
    since, seconds = connection.execute(week.where(listens.c.at > time.time() - _PACE_DAYS * DAY_SECONDS)).one()
    hours_a_day = seconds / 3600 / max((time.time() - since) / DAY_SECONDS, 1) if seconds else 0.0
    return {
        "clips": now.clips,
        "covered": now.covered,
        "target": TARGET,
        "hours": hours,
        "hours_a_day": hours_a_day,
        "days": hours / hours_a_day if hours is not None and hours_a_day else None,
        "rates": asdict(now.rates),
        "measured": now.measured,
    }


def _pace(connection: Connection) -> dict[str, float]:
    query = select(listens.c.kind, func.count(), func.sum(listens.c.seconds)).group_by(listens.c.kind)
    rows = connection.execute(query).all()
    turns = {kind: count / 3 if kind == "bonus" else count for kind, count, _ in rows}
    if (total := sum(turns.values())) < LEAST_LISTENS:
        return {}
    return {
        "seconds_per_listen": sum(seconds for *_, seconds in rows) / total + REVEAL_SECONDS,
        "describing_share": (turns.get("describe", 0) + turns.get("scout", 0)) / total,
        "verifying_share": (turns.get("verify", 0) + turns.get("solo", 0)) / total,
    }
