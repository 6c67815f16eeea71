"""One web process: the site, the sockets and the worker beside them, as one WSGI application."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any

import msgspec
from flask_socketio import SocketIO
from socketio.packet import Packet
from werkzeug.middleware.proxy_fix import ProxyFix

from earmark.server.app.deployment import Deployment
from earmark.server.app.garbage import collect_forever
from earmark.server.app.site import create_site
from earmark.server.live.node import Node
from earmark.server.live.post import Post
from earmark.server.live.sockets import Sockets
from earmark.server.live.stock import Stock
from earmark.server.locations import own_command
from earmark.server.runtime import Runtime
from earmark.server.store import Campaign

log = logging.getLogger(__name__)

MESSAGE_BYTES = 4096
PING_SECONDS, PONG_SECONDS = 15, 10


class Json:
    """msgspec in the shape that Socket.IO expects."""

    loads = staticmethod(msgspec.json.decode)

    @staticmethod
    def dumps(value: Any, **_: Any) -> str:
        return msgspec.json.encode(value).decode()


class TextPacket(Packet):
    uses_binary_events = False  # or each view is searched for bytes, which costs more than building it


class Service:
    def __init__(self, deployment: Deployment, runtime: Runtime) -> None:
        self._deployment = deployment
        # A small cache: there are many connections, and each commit empties theirs.
        campaign = Campaign(deployment.folder, deployment.database_url, cache_megabytes=2)
        stock = Stock(campaign)
        self._site = create_site(campaign, runtime.for_pages, stock)
        channel = "earmark-" + blake2b(b"channel", key=campaign.secret, digest_size=8).hexdigest()
        self.sockets = SocketIO(
            self._site,
            async_mode=runtime.name,
            async_handlers=False,  # the default would reorder one client's events
            transports=["websocket"],  # so that no node needs sticky sessions
            max_http_buffer_size=MESSAGE_BYTES,
            ping_interval=PING_SECONDS,
            ping_timeout=PONG_SECONDS,
            cors_allowed_origins=_is_own_origin,
            json=Json,
            serializer=TextPacket,
            message_queue=deployment.redis_url,
            channel=channel,
        ).server
        post = Post(self.sockets, deployment.redis_url, f"{channel}-nodes")
        tickets = self._site.extensions["tickets"]
        self._node = Node(campaign, stock, post, tickets, runtime.for_games, deployment.capacity)
        Sockets(self._node, self._read_cookie, runtime.for_doors)
        hops = deployment.proxies
        self._application = ProxyFix(self._site, x_for=hops, x_proto=hops, x_host=hops) if hops else self._site
        self._worker: subprocess.Popen[bytes] | None = None
        self._stopping = False

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        # Browsers ask for compressed WebSockets, which cost 2.5 times the memory for messages this small.
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        return self._application(environ, start_response)

    def start(self) -> None:
        self._node.run()
        self.sockets.start_background_task(self._site.offload, self._compile_templates)
        if self._deployment.worker:
            self.sockets.start_background_task(self._keep_worker)
        self.sockets.start_background_task(collect_forever, self.sockets.sleep, self.sockets.eio.sockets)
        sys.setswitchinterval(0.00005)  # a page's thread hands the interpreter back to the games this soon

    def stop(self) -> None:
        """Games stay in the log as they are, and go on at the next start or at another node."""
        self._stopping = True
        self._node.hall.rooms.clear()
        self._node.hall.seated.clear()
        for connection in list(self.sockets.eio.sockets.values()):
            connection.close(wait=False)
        if self._worker:
            self._worker.terminate()

    def _compile_templates(self) -> None:
        """So that no page's first visitor waits for it."""
        for name in self._site.jinja_env.list_templates():
            self._site.jinja_env.get_template(name)

    def _read_cookie(self, environ: dict[str, Any]) -> Mapping[str, Any]:
        request = self._site.request_class(environ, populate_request=False, shallow=True)
        return self._site.session_interface.open_session(self._site, request) or {}

    def _keep_worker(self) -> None:
        command = own_command(self._deployment.folder, "work", "--attached")
        threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))}  # training leaves one core to the games
        while not self._stopping:
            if self._worker is None or self._worker.poll() is not None:
                if self._worker:
                    log.warning("The worker ended with status %d, and is started again.", self._worker.returncode)
                # It ends when this pipe closes, also if we are killed.
                self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, env=threads | dict(os.environ))
            self.sockets.sleep(1)


def _is_own_origin(origin: str | None, environ: Mapping[str, Any]) -> bool:
    """The scheme is not compared: behind an HTTPS proxy or tunnel that nobody configured, it looks like plain HTTP."""
    return bool((origin or "").partition("://")[2] == environ.get("HTTP_HOST"))
