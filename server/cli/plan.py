"""`earmark plan`: what some listening time is expected to cover, and what a target would cost."""

import math
from dataclasses import asdict
from typing import Any

import click

from earmark.engine.forecast import MOST_LISTENS_A_CLIP, Rates, Yield, expected
from earmark.game.rules import Rules
from earmark.server.cli.console import data_folder, holds_campaign, json_option, open_campaign, report
from earmark.server.errors import InputError
from earmark.server.store import outlook

_ASSUMPTIONS = {
    "seconds_per_listen": "A round takes {:.0f} s, with its reveal",
    "describing_share": "{:.0%} of rounds are for describing",
    "verifying_share": "{:.0%} of rounds are for verifying",
    "tags_per_clip": "{:.1f} tags fit a clip",
    "recall": "A listener types {:.0%} of the tags that fit",
    "labels_per_verification": "A verification round confirms {:.1f} tags",
}


def a_number(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it is not a number.")
    return value


@click.command("plan")
@click.option("--clips", type=click.IntRange(1, 10**8), help="Plan a new collection of this size.  [default: this one]")
@click.option("--people", type=click.IntRange(1, 10**7), default=30)
@click.option(
    "--minutes", type=click.FloatRange(1, 10**6), callback=a_number, default=60.0, help="That each one plays."
)
@click.option(
    "--target",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    callback=a_number,
    default=outlook.TARGET,
    help="The share of clips that should have a label.",
)
@click.option("--wage", type=click.FloatRange(0, 10**6), callback=a_number, help="Pay for an hour, in any currency.")
@json_option
def command(clips: int | None, people: int, minutes: float, target: float, wage: float | None, as_json: bool) -> None:
    """Forecast coverage for some people and minutes, and the cost of a target.

    It uses the campaign's own rates once there are some, and counts what is already covered.
    """
    now = _position(clips)
    listens = people * minutes * 60 / now.rates.seconds_per_listen

    def after(listens_a_clip: float) -> Yield:
        return expected(min(listens_a_clip, MOST_LISTENS_A_CLIP), now.rates)

    so_far, then = after(now.listens / now.clips), after((now.listens + listens) / now.clips)
    coverage = after(now.listens_behind() + listens / now.clips).covered  # imported labels are a head start
    hours = now.hours_to(target)
    plan = {
        "clips": now.clips,
        "covered_now": now.covered / now.clips,
        "people": people,
        "minutes": minutes,
        "listens": round(listens),
        "coverage": max(coverage, now.covered / now.clips),
        "heard": then.heard,
        "new_labels": round((then.labels - so_far.labels) * now.clips),
        "target": target,
        "target_hours": hours,
        "target_people": None if hours is None else math.ceil(hours * 60 / minutes),
        "target_cost": None if hours is None or wage is None else hours * wage,
        "assumptions": asdict(now.rates),
        "measured": now.measured,
    }
    report(plan, _text(plan, now.rates), as_json)


def _position(clips: int | None) -> outlook.Position:
    now = outlook.Position(0, 0, 0, outlook.assumed_rates(Rules()), [])
    if holds_campaign(data_folder()):
        with open_campaign().db.read() as connection:
            now = outlook.position(connection)
    if not (clips or now.clips):
        raise InputError("There are no clips yet. Say how many there will be, such as `earmark plan --clips 5000`.")
    return now._replace(clips=clips, covered=0, listens=0) if clips else now


def _text(plan: dict[str, Any], rates: Rates) -> str:
    lines = [
        f"{plan['clips']:,} clips, {plan['covered_now']:.0%} of them with a label now.",
        "",
        f"{plan['people']:,} people for {plan['minutes']:g} minutes each give {plan['listens']:,} listens. Expect",
        f"  {plan['heard']:>8.0%}  of clips described by someone",
        f"  {plan['coverage']:>8.0%}  of clips with a label, which takes two people",
        f"  {plan['new_labels']:>8,}  more labels from play",
        "",
    ]
    goal, hours = f"A label on {plan['target'] * 100:g}% of clips", plan["target_hours"]
    if hours is None:
        lines.append(f"{goal} is out of reach at these rates: people agree on too few tags.")
    elif not hours:
        lines.append(f"{goal} has been reached.")
    else:
        cost = "" if plan["target_cost"] is None else f", or {plan['target_cost']:,.0f} in pay"
        people = f"{plan['target_people']:,} people for {plan['minutes']:g} minutes each"
        lines.append(f"{goal} takes about {hours:,.1f} more hours of listening: {people}{cost}.")
    lines += ["", "This is a forecast. It takes people to play in pairs, and rests on these rates:"]
    for name, value in asdict(rates).items():
        origin = "measured here" if name in plan["measured"] else "assumed"
        lines.append(f"  {_ASSUMPTIONS[name].format(value)} ({origin}).")
    return "\n".join(lines)
