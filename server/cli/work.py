"""`earmark work`."""

import os
import signal
import sys
import threading

import click

from earmark.server.cli.console import open_campaign, start_logging
from earmark.server.jobs.crew import run_crew


@click.command("work")
@click.option("--attached", is_flag=True, hidden=True, help="End when standard input does, as `serve` holds it.")
def command(attached: bool) -> None:
    """Run jobs: playable clips, labels, training, uploads and exports. `serve` starts one worker itself."""
    start_logging()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    if attached:
        if hasattr(os, "nice"):
            os.nice(10)  # games come first
        threading.Thread(target=_stop_with_input, args=(stop,), daemon=True).start()
    run_crew(open_campaign(), stop, start_logging)


def _stop_with_input(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stop.set()
