"""`earmark status`."""

from contextlib import closing

import click

from earmark.server.cli.console import data_folder, holds_campaign, json_option, open_database, report
from earmark.server.store.counts import COUNTED, counts


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Count clips, players, labels and suggestions."""
    folder = data_folder()
    if folder.is_dir() and not any(folder.iterdir()) and not holds_campaign(folder):  # ready for a first import
        click.echo(f"{folder} is empty: there is no campaign yet.", err=True)
        found = dict.fromkeys(COUNTED, 0)
    else:
        # Each page is read once, so a cache would only take time to fill.
        with closing(open_database().twin(cache_megabytes=2)) as database, database.read() as connection:
            found = counts(connection)
    report(found, "\n".join(f"{number:>11,}  {name}" for name, number in found.items()), as_json)
