"""Engine.IO's WebSocket on gevent, with the bounds that its default driver lacks, and at a fraction of its cost.

A message is refused while it arrives, not after it is buffered; nothing is read ahead of the handler; a flood cannot
starve other players; and a peer that is silent, or does not read, loses its socket.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gevent
from gevent.event import Event
from websockets.datastructures import Headers
from websockets.frames import DATA_OPCODES, CloseCode
from websockets.http11 import Request
from websockets.protocol import OPEN
from websockets.server import ServerProtocol

from earmark.server.runtime import WIRE

SOCKET = "gunicorn.socket"  # in the WSGI environment; `servers` puts gevent's own under the same name
READABLE = 1  # the event loop's mask
READ_BYTES = 4096
HANDSHAKE = ("CONNECTION", "UPGRADE", "SEC_WEBSOCKET_KEY", "SEC_WEBSOCKET_VERSION")


class WebSocket:
    def __init__(self, handler: Callable[["WebSocket"], Any], server: Any) -> None:
        self.shortcut: Callable[[bytes], bool] | None = None
        self._handler = handler
        self._protocol = ServerProtocol(state=OPEN, max_size=server.max_http_buffer_size)
        self._inbox: list[bytes] = []
        self._message = b""  # its fragments so far
        self._ended = self._flooding = False
        self._woken = Event()

    def __call__(self, environ: dict[str, Any], _start_response: object) -> list[bytes]:
        self._socket: socket.socket = environ[SOCKET]
        self._socket.setblocking(False)
        self._readable = gevent.get_hub().loop.io(self._socket.fileno(), READABLE)
        environ[WIRE] = self
        try:
            self._accept(environ)
            self._handler(self)
        finally:
            self.close()
            self._readable.close()
            self._protocol.parser.close()  # it and the shortcut are in cycles, and full collections are rare
            self.shortcut = None
        if environ["SERVER_SOFTWARE"].startswith("gunicorn"):
            raise StopIteration  # its sign that no HTTP response is to follow
        return []

    def wait(self) -> str | None:
        """The next message that the shortcut has not taken; None at the end."""
        while not (self._inbox or self._ended):
            if self._flooding:
                gevent.sleep(0.05)
            self._woken.clear()
            self._readable.start(self._read)
            self._woken.wait()
        return self._inbox.pop(0).decode() if self._inbox else None

    def send(self, message: str) -> None:
        self.send_encoded(message.encode())

    def send_encoded(self, message: bytes) -> None:
        if self._protocol.state is OPEN:
            self._protocol.send_text(message)
            self._flush()

    def close(self) -> None:
        self._protocol.fail(CloseCode.NORMAL_CLOSURE)  # says goodbye, and waits for no answer
        self._flush()

    def _accept(self, environ: dict[str, Any]) -> None:
        headers = Headers((name.replace("_", "-"), environ.get(f"HTTP_{name}", "")) for name in HANDSHAKE)
        response = self._protocol.accept(Request("/", headers))
        self._write(response.serialize())
        if response.status_code != 101:
            self._end()

    def _read(self) -> None:
        """Runs on the event loop itself, so a move wakes no greenlet. Nothing here may wait."""
        try:
            data = self._socket.recv(READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._protocol.receive_data(data)
        self._flush()
        frames: list[Any] = self._protocol.events_received()
        for frame in frames:
            if frame.opcode in DATA_OPCODES:
                self._message += frame.data
                if frame.fin:
                    self._deliver()
        self._flooding = len(data) == READ_BYTES  # no honest client fills the buffer
        if not data:
            self._end()
        elif self._inbox or self._flooding:
            self._wake()

    def _deliver(self) -> None:
        message, self._message = self._message, b""
        if self._inbox or not (self.shortcut and self.shortcut(message)):
            self._inbox.append(message)

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._write(data)

    def _write(self, data: bytes) -> None:
        """A peer that has let its buffer fill is closed, and gets a whole view when it is back."""
        try:
            if data and self._socket.send(data) == len(data):  # b"" is how the protocol asks for the end
                return
        except OSError:
            pass
        self._end()

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            self._wake()
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _wake(self) -> None:
        self._readable.stop()
        self._woken.set()
