"""What the web process needs from its event loop, whichever library runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

WIRE = "earmark.wire"  # in a socket's WSGI environment, if its driver is one


class Wire(Protocol):
    """A WebSocket's messages, below Engine.IO and Socket.IO, whose dispatch costs more than a move."""

    shortcut: Callable[[bytes], bool] | None  # sees each message first, without waiting, and says if it took it

    def send_encoded(self, message: bytes) -> None:
        """Never waits."""


class Offload(Protocol):
    def __call__(self, work: Callable[..., T], /, *arguments: Any) -> T:
        """Run blocking work in a real thread, while the loop serves others, and return its result."""


def call_directly(work: Callable[..., T], /, *arguments: Any) -> T:
    """The `Offload` of a program with no event loop."""
    return work(*arguments)


@dataclass(frozen=True)
class Runtime:
    name: str  # Socket.IO's `async_mode`
    # Each has threads of its own, so that neither slow pages nor a rush of arrivals hold up a commit.
    for_pages: Offload
    for_doors: Offload
    for_games: Offload
