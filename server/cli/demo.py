"""`earmark demo`."""

import subprocess
from typing import Any

import click

from earmark.server.cli.console import open_campaign, progress_bar
from earmark.server.cli.serve import serve, serving_options
from earmark.server.locations import own_command


@click.command("demo")
@serving_options
@click.option("--prepare-only", is_flag=True, help="Make the collection and stop.")
def command(prepare_only: bool, **options: Any) -> None:
    """Serve a ready collection of generated music, kept in ./earmark-demo unless --data says otherwise."""
    campaign = open_campaign(default="earmark-demo")
    if prepare_only:
        from earmark.server.jobs.learning import learn
        from earmark.server.library.demo import prepare

        with progress_bar("Making the demo's music", "steps") as progress:
            if prepare(campaign, progress):
                learn(campaign)
        return
    # In a process of its own, so that the web process never holds the audio libraries.
    if status := subprocess.run(own_command(campaign.folder, "demo", "--prepare-only")).returncode:
        raise click.exceptions.Exit(status)
    serve(campaign, **options)
