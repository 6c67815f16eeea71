"""`earmark backup`."""

import shlex
from pathlib import Path

import click

from earmark.server.cli.console import open_campaign, progress_bar
from earmark.server.store.backup import back_up


@click.command("backup")
@click.argument("target", metavar="DIR", type=click.Path(path_type=Path))
def command(target: Path) -> None:
    """Copy the campaign into a new folder, consistently, while play goes on."""
    with progress_bar("Copying", "rows") as progress:
        back_up(open_campaign(create=False), target, progress)
    click.echo(
        f"Backed up. To restore, use the copy as the data folder: earmark --data {shlex.quote(str(target))} serve"
    )
