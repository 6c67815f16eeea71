"""How long work reports on itself: to a bar on the command line, or to a job's row."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # (done, total)


def unwatched(_done: int, _total: int) -> None:
    """The progress of work that nobody is watching."""
