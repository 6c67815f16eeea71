"""One process for each lane, started again if it dies, and gone when this one is.

Threads would not do: SQLite gives up the interpreter's lock for each row, so a lane that computes would make another
hold the database's write lock for seconds, and games wait for that lock.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path

from earmark.server.jobs import KINDS
from earmark.server.jobs.worker import Lane
from earmark.server.store import Campaign

log = logging.getLogger(__name__)


def run_crew(campaign: Campaign, stop: threading.Event, prepare_process: Callable[[], None]) -> None:
    """Until `stop` is set. A job may be cut off at any point, so nothing waits for one."""
    context = multiprocessing.get_context("spawn")
    processes: dict[str, BaseProcess] = {}
    while not stop.is_set():
        for lane in sorted({kind.lane for kind in KINDS.values()}):
            if lane in processes:
                if processes[lane].is_alive():
                    continue
                log.warning("The %s lane ended with status %s, and is started again.", lane, processes[lane].exitcode)
            arguments = (campaign.folder, campaign.database_url, lane, prepare_process)
            processes[lane] = context.Process(target=_run_lane, args=arguments, name=lane)
            processes[lane].start()
        stop.wait(1)
    for process in processes.values():
        process.kill()


def _run_lane(folder: Path, database_url: str | None, lane: str, prepare_process: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the crew's leader acts on it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare_process()
    Lane(Campaign(folder, database_url), lane).run()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(0)
