"""`earmark move`."""

import click

from earmark.server.cli.console import open_campaign, progress_bar
from earmark.server.store.backup import move_to_postgresql
from earmark.server.store.campaign import MOVED_FILE


@click.command("move")
@click.argument("url")
def command(url: str) -> None:
    """Move a SQLite campaign into an empty PostgreSQL database. Audio and models stay in the data folder."""
    campaign = open_campaign(create=False)
    with progress_bar("Copying", "rows") as progress:
        rows = move_to_postgresql(campaign, url, progress)
    click.echo(
        f"Moved {rows:,} rows. Set EARMARK_DATABASE_URL to that URL, then run: earmark serve\n"
        f"The old database is kept as {campaign.folder / MOVED_FILE} until somebody withdraws."
    )
