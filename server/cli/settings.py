"""`earmark settings`."""

import json
from pathlib import Path

import click
from msgspec.structs import asdict

from earmark.server.cli.console import json_option, open_campaign, report
from earmark.server.errors import InputError
from earmark.server.store import consents, settings

SHOWN_CHARACTERS = 70


@click.command("settings")
@click.argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--consent", type=click.Path(dir_okay=False, path_type=Path), help="A UTF-8 file with the consent text.")
@json_option
def command(changes: tuple[str, ...], consent: Path | None, as_json: bool) -> None:
    """Show the campaign's settings, or change some. A running server follows at once.

    For example: earmark settings title="Folk tunes" game_seconds=120 invitation_only=true
    """
    wanted = dict(map(_parse, changes))
    if consent:
        try:
            wanted["consent_text"] = consent.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{consent} is not UTF-8 text.") from error
    database = open_campaign(create=bool(wanted)).db
    with database.write() if wanted else database.read() as connection:
        values = asdict(consents.configure(connection, wanted) if wanted else settings.load(connection))
    report(values, "\n".join(f"{name:<18}{_brief(value)}" for name, value in values.items()), as_json)


def _parse(change: str) -> tuple[str, str]:
    name, equals, value = change.partition("=")
    if not equals:
        raise InputError(f"Write a change as NAME=VALUE, not “{change}”.")
    return name.replace("-", "_"), value


def _brief(value: object) -> str:
    shown = json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= SHOWN_CHARACTERS else shown[:SHOWN_CHARACTERS] + "…"
