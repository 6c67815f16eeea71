"""`earmark status`."""

import click

from earmark.server.cli.console import json_option, open_campaign, report
from earmark.server.store.counts import counts


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Count clips, players, labels and suggestions."""
    with open_campaign().db.read() as connection:
        found = counts(connection)
    report(found, "\n".join(f"{number:>11,}  {name}" for name, number in found.items()), as_json)
