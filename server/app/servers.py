"""All that differs between gunicorn with gevent, gevent's own server, and eventlet.

Only sockets and sleeping are patched. Threads stay real, and all database work runs in them, so a slow query or a
locked database never stops the event loop.
"""

import os
import signal
import sys
from collections.abc import Callable
from typing import Any

from earmark.server.app.deployment import Deployment
from earmark.server.errors import InputError
from earmark.server.runtime import Offload, Runtime

THREADS = (8, 1, 2)  # for pages, doors and games
SHUTDOWN_SECONDS = 3


def on_gunicorn(deployment: Deployment) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": deployment.authority,
        "workers": 1,
        "worker_class": "earmark.server.app.unicorn.Worker",
        "worker_connections": deployment.connections,
        "graceful_timeout": SHUTDOWN_SECONDS,
        "timeout": 120,
        "keepalive": 15,
        "loglevel": os.environ.get("EARMARK_LOG", "warning"),
        "forwarded_allow_ips": "",  # by default gunicorn would believe anyone on loopback
        "control_socket_disable": True,
    }

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return _gevent_service(deployment)

    Application().run()


def on_gevent(deployment: Deployment) -> None:
    """For Windows, where gunicorn does not run."""
    import gevent
    from gevent.pywsgi import WSGIHandler, WSGIServer

    from earmark.server.app.websocket import SOCKET

    class Handler(WSGIHandler):
        def get_environ(self) -> Any:
            return super().get_environ() | {SOCKET: self.socket}

    patch_gevent()
    service = _gevent_service(deployment)
    address = (deployment.host, deployment.port)
    server = WSGIServer(address, service, spawn=deployment.connections, log=None, handler_class=Handler)

    def stop() -> None:
        service.stop()
        server.stop(timeout=1)

    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, stop)
    server.serve_forever()


def on_eventlet(deployment: Deployment) -> None:
    if deployment.redis_url:
        raise InputError("eventlet serves one node only. Unset EARMARK_REDIS_URL, or use the default server.")
    try:
        import eventlet
        from eventlet import tpool, wsgi
    except ImportError as error:
        raise InputError('This server needs the "eventlet" extra: pip install ".[eventlet]"') from error
    from earmark.server.app.service import Service

    offload = _offload(lambda work: tpool.execute(work))
    service = Service(deployment, Runtime("eventlet", offload, offload, offload))
    service.start()
    listener = eventlet.listen((deployment.host, deployment.port), reuse_port=False)
    eventlet.spawn(wsgi.server, listener, service, max_size=deployment.connections, log_output=False, debug=False)
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    while not signals:
        eventlet.sleep(0.2)
    service.stop()
    eventlet.sleep(0.2)


SERVERS = {"gunicorn": on_gunicorn, "gevent": on_gevent, "eventlet": on_eventlet}


def patch_gevent() -> None:
    from gevent import config, monkey

    config.track_greenlet_tree = False  # or each greenlet keeps a copy of the stack that spawned it
    monkey.patch_socket()
    monkey.patch_ssl()
    monkey.patch_time()


def allow_many_sockets(deployment: Deployment) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = deployment.connections + 1000
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard))


def _gevent_service(deployment: Deployment) -> Any:
    from gevent.threadpool import ThreadPool

    from earmark.server.app.service import Service
    from earmark.server.app.websocket import WebSocket

    runtime = Runtime("gevent", *(_offload(ThreadPool(size).apply) for size in THREADS))
    service = Service(deployment, runtime)
    engine = service.sockets.eio
    engine._async = engine._async | {"websocket": WebSocket}  # Engine.IO has no option for its driver
    service.start()
    return service


def _offload(run_in_thread: Callable[[Callable[[], Any]], Any]) -> Offload:
    """Errors cross as values: both libraries would print each one, a 404 included."""

    def offload(work: Callable[..., Any], /, *arguments: Any) -> Any:
        def attempt() -> tuple[Any, Exception | None]:
            try:
                return work(*arguments), None
            except Exception as error:
                return None, error

        result, error = run_in_thread(attempt)
        if error:
            raise error
        return result

    return offload
