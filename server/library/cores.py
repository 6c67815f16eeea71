"""Spreading work on files over all cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

import loky

T = TypeVar("T")
R = TypeVar("R")

FEW = 6  # so few are done sooner than a process starts
IDLE_SECONDS = 5

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R | None]:
    """The results in order. None stands for an item that crashed its process, as a damaged file can a decoder."""
    if len(items) <= FEW:
        yield from map(work, items)
        return
    ahead = 8 * loky.cpu_count()
    waiting: deque[Future[R]] = deque()
    done, careful_until = 0, 0
    try:
        while done < len(items):
            try:
                # After a crash, the items that were under way run one at a time, to find the one at fault.
                while done + len(waiting) < min(len(items), done + (1 if done < careful_until else ahead)):
                    waiting.append(_pool().submit(work, items[done + len(waiting)]))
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
