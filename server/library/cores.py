"""Spreading work on files over all cores.

Even one file gets a process of its own and a time limit, since a damaged file can crash a decoder or hang it.
"""

import faulthandler
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

import loky

from earmark.server.library import limits

T = TypeVar("T")
R = TypeVar("R")

GAVE_UP = "the decoder crashed or hung on it"
IDLE_SECONDS = 5

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R | None]:
    """The results in order. None stands for an item that crashed its process or ran out of time."""
    ahead = 8 * loky.cpu_count()
    waiting: deque[Future[R]] = deque()
    done, careful_until = 0, 0
    try:
        while done < len(items):
            try:
                # After a crash, the items that were under way run one at a time, to find the one at fault.
                while done + len(waiting) < min(len(items), done + (1 if done < careful_until else ahead)):
                    waiting.append(_pool().submit(_in_time, work, items[done + len(waiting)], limits.FILE_SECONDS))
                result: R | None = waiting.popleft().result()
            except loky.BrokenProcessPool:
                waiting.clear()
                if done >= careful_until:
                    careful_until = done + ahead
                    continue
                result = None
            done += 1
            yield result
    finally:
        for future in waiting:
            future.cancel()


def _in_time(work: Callable[[T], R], item: T, seconds: float) -> R:
    # This watchdog ends the process even while a decoder holds the interpreter's lock, which no thread of ours could.
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return work(item)
        finally:
            faulthandler.cancel_dump_traceback_later()


def _pool() -> loky.ProcessPoolExecutor:
    return loky.get_reusable_executor(
        loky.cpu_count(), timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
    )


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, give way to games, and never outlive the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(3)

        def watch() -> None:
            while os.getppid() == parent:
                time.sleep(0.5)
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
