"""gunicorn's gevent worker, patched as `servers` describes, and closing its WebSockets when told to end."""

import os
import socket
from typing import Any, BinaryIO

import gevent
import gevent.socket
from gunicorn.workers.ggevent import GeventWorker

from earmark.server.app.servers import patch_gevent

KEPT_ALIVE_DIGITS = 6  # of a body's length: under a megabyte


class Worker(GeventWorker):
    sockets: list[Any]

    def patch(self) -> None:
        patch_gevent()
        gevent.socket.socket.sendfile = _send_file
        self.sockets = [socket.socket(s.FAMILY, socket.SOCK_STREAM, fileno=s.sock.detach()) for s in self.sockets]

    def handle_request(self, listener_name: object, req: Any, sock: object, addr: object) -> None:
        # To keep a connection alive, gunicorn would read all of a body that we have refused, however large.
        for name, value in req.headers:
            if name == "TRANSFER-ENCODING" or (name == "CONTENT-LENGTH" and len(value) > KEPT_ALIVE_DIGITS):
                req.force_close()
        super().handle_request(listener_name, req, sock, addr)

    def handle_exit(self, sig: int, frame: object) -> None:
        super().handle_exit(sig, frame)
        if service := getattr(self, "wsgi", None):
            gevent.spawn(service.stop)  # open sockets would hold the shutdown for the whole grace period

    handle_quit = handle_exit  # Ctrl-C


def _send_file(peer: socket.socket, file: BinaryIO, offset: int, count: int) -> None:
    """By the kernel. gevent's `sendfile` reads and sends 8 KB at a time."""
    end = offset + count
    while offset < end:
        try:
            if not (sent := os.sendfile(peer.fileno(), file.fileno(), offset, end - offset)):
                raise OSError("The file has become shorter.")
            offset += sent
        except BlockingIOError:
            gevent.socket.wait_write(peer.fileno())
