"""gunicorn's gevent worker, patched as `servers` describes, and closing its WebSockets when told to end."""

import socket
from typing import Any

import gevent
from gunicorn.workers.ggevent import GeventWorker

from earmark.server.app.servers import patch_gevent


class Worker(GeventWorker):
    sockets: list[Any]

    def patch(self) -> None:
        patch_gevent()
        self.sockets = [socket.socket(s.FAMILY, socket.SOCK_STREAM, fileno=s.sock.detach()) for s in self.sockets]

    def handle_exit(self, sig: int, frame: object) -> None:
        super().handle_exit(sig, frame)
        if service := getattr(self, "wsgi", None):
            gevent.spawn(service.stop)  # open sockets would hold the shutdown for the whole grace period

    handle_quit = handle_exit  # Ctrl-C
