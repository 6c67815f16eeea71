"""Engine.IO's WebSocket on gevent, with the bounds that its default driver lacks, and a third of its cost.

A message is refused while it arrives, not after it is buffered; nothing is read ahead of the handler; a flood cannot
starve other players; and a peer that is silent, or does not read, loses its socket.
"""

import socket
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import gevent
import gevent.socket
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
        self._handler = handler
        self._protocol = ServerProtocol(state=OPEN, max_size=server.max_http_buffer_size)
        self._messages = self._receive()
        self.shortcut: Callable[[bytes], bool] | None = None

    def __call__(self, environ: dict[str, Any], _start_response: object) -> list[bytes]:
        self._socket: Any = environ[SOCKET]  # gevent's, whose `send` takes a time-out
        environ[WIRE] = self
        try:
            headers = Headers((name.replace("_", "-"), environ.get(f"HTTP_{name}", "")) for name in HANDSHAKE)
            response = self._protocol.accept(Request("/", headers))
            self._write(response.serialize())
            if response.status_code != 101:
                self._shut()
            self._handler(self)
        finally:
            self.close()
            self._messages.close()  # these three refer back to us, and full collections are rare
            self._protocol.parser.close()
            self.shortcut = None
        if environ["SERVER_SOFTWARE"].startswith("gunicorn"):
            raise StopIteration  # its sign that no HTTP response is to follow
        return []

    def wait(self) -> str | None:
        for message in self._messages:
            if not (self.shortcut and self.shortcut(message)):
                return message.decode()
        return None

    def send(self, message: str) -> None:
        self.send_encoded(message.encode())

    def send_encoded(self, message: bytes) -> None:
        if self._protocol.state is OPEN:
            self._protocol.send_text(message)
            self._flush()

    def close(self) -> None:
        self._protocol.fail(CloseCode.NORMAL_CLOSURE)  # says goodbye, and waits for no answer
        self._flush()

    def _receive(self) -> Generator[bytes]:
        protocol, message = self._protocol, b""
        with gevent.get_hub().loop.io(self._socket.fileno(), READABLE) as readable:
            while protocol.state is OPEN:
                gevent.socket.wait(readable)  # `recv` would try in vain first
                if not (data := self._socket.recv(READ_BYTES)):
                    return
                protocol.receive_data(data)
                self._flush()
                frames: list[Any] = protocol.events_received()
                for frame in frames:
                    if frame.opcode in DATA_OPCODES:
                        message += frame.data
                        if frame.fin:
                            yield message
                            message = b""
                if len(data) == READ_BYTES:
                    gevent.sleep(0.05)  # no honest client fills the buffer

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._write(data)

    def _write(self, data: bytes) -> None:
        """Never waits. A peer that has let its buffer fill is closed, and gets a whole view when it is back."""
        try:
            if data and self._socket.send(data, timeout=0.0) == len(data):  # b"" asks for the end
                return
        except OSError:
            pass
        self._shut()

    def _shut(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes the reader
