"""The first look at each Socket.IO packet: its shape and its sender's rate. What fails closes the connection.

Socket.IO by itself would run our `connect` handler for a client's event of that name, with the client's arguments, and
would log a traceback for each packet that it cannot parse.
"""

import re
import time
from typing import Any

import msgspec
import socketio

from earmark.server.live import metrics

PACKETS_PER_SECOND = 10  # for each connection; nobody types that fast
BURST = 60

# Connect, disconnect, or one of our events, all in the default namespace.
EXPECTED = re.compile(r'0(\{.*\})?\Z|1\Z|2\d{0,9}\[\s*"(move|play|cancel)"')


class Gate:
    def __init__(self, server: socketio.Server) -> None:
        self._engine = server.eio
        self._deliver, self._disconnect = self._engine.handlers["message"], self._engine.handlers["disconnect"]
        self._allowances: dict[str, tuple[float, float]] = {}  # what each may still send at once, and as of when
        self._engine.on("message", self._inspect)
        self._engine.on("disconnect", self._forget)

    def admits(self, connection: str) -> bool:
        """Count one packet against the connection's allowance."""
        now = time.monotonic()
        allowance, counted_at = self._allowances.get(connection, (BURST, now))
        allowance = min(BURST, allowance + (now - counted_at) * PACKETS_PER_SECOND) - 1
        if allowance < 0:
            self._close(connection, "rate")
        if is_open := self._is_open(connection):
            self._allowances[connection] = (allowance, now)
        return is_open

    def _inspect(self, connection: str, packet: object) -> None:
        if not (isinstance(packet, str) and EXPECTED.match(packet)):
            self._close(connection, "malformed")
        elif self.admits(connection):
            try:
                self._deliver(connection, packet)
            except msgspec.DecodeError:
                self._close(connection, "malformed")

    def _is_open(self, connection: str) -> bool:
        socket = self._engine.sockets.get(connection)
        return socket is not None and not socket.closed

    def _close(self, connection: str, reason: str) -> None:
        if self._is_open(connection):
            metrics.REFUSED.labels(reason).inc()
            self._engine.sockets[connection].close(wait=False)

    def _forget(self, connection: str, reason: Any) -> None:
        self._allowances.pop(connection, None)
        self._disconnect(connection, reason)
