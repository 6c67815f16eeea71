"""Engine.IO's WebSocket on gevent, with the bounds that its default driver lacks.

A message is refused while it arrives, not after it is buffered; nothing is read ahead of the handler; a flood cannot
starve other players; and a peer that is silent, or does not read, loses its socket.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gevent
import simple_websocket
from gevent.event import Event
from wsproto.events import TextMessage
from wsproto.utilities import ProtocolError

from earmark.server.runtime import WIRE


class NoReader:
    """In place of simple-websocket's reading thread, which would queue messages without bound."""

    name = ""

    def __init__(self, target: object) -> None:
        pass

    def start(self) -> None:
        pass


class WebSocket:
    def __init__(self, handler: Callable[["WebSocket"], Any], server: Any) -> None:
        self._handler, self._largest = handler, server.max_http_buffer_size

    def __call__(self, environ: dict[str, Any], _start_response: object) -> Any:
        self._ws = simple_websocket.Server(
            environ, max_message_size=self._largest, thread_class=NoReader, event_class=Event
        )
        self._socket: Any = self._ws.sock  # gevent's, whose `send` takes a time-out
        environ[WIRE] = self.send
        try:
            result = self._handler(self)
        finally:
            self.close()
        if self._ws.mode == "gunicorn":
            raise StopIteration  # gunicorn's sign that no HTTP response is to follow
        return result

    def wait(self) -> str | bytes | None:
        ws = self._ws
        while ws.connected and not ws.input_buffer:
            if not (data := self._socket.recv(ws.receive_bytes)):
                return None
            ws.ws.receive_data(data)
            ws.connected = ws._handle_events()
            if len(data) == ws.receive_bytes:
                gevent.sleep(0.05)  # no honest client fills the buffer
        return ws.input_buffer.pop(0) if ws.input_buffer else None

    def send(self, message: str | bytes) -> None:
        """Never waits. A peer that has let its buffer fill is closed, and gets a whole view when it is back."""
        try:
            frame = self._ws.ws.send(TextMessage(str(message)))
            if self._socket.send(frame, timeout=0.0) == len(frame):
                return
        except (OSError, ProtocolError):
            pass
        self._shut()

    def close(self) -> None:
        self._socket.settimeout(0.1)
        with suppress(OSError, simple_websocket.ConnectionClosed, ProtocolError):
            self._ws.close()
        self._shut()

    def _shut(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes the reader
