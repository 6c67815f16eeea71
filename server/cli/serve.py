"""`earmark serve`."""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

import click

from earmark.server.app.deployment import Deployment
from earmark.server.app.servers import SERVERS, allow_many_sockets
from earmark.server.cli.console import open_campaign, start_logging
from earmark.server.errors import InputError
from earmark.server.store import Campaign, researchers
from earmark.server.store.counts import counts

OPTIONS = [
    click.option("--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 lets other machines in."),
    click.option("--port", type=click.IntRange(1, 65535), default=8000),
    click.option(
        "--max-players", "capacity", type=click.IntRange(2), default=2500, help="Past it, the server is full."
    ),
    click.option(
        "--proxies",
        type=click.IntRange(0),
        default=0,
        envvar="EARMARK_PROXIES",
        help="How many reverse proxies are in front. Only then are X-Forwarded headers believed.",
    ),
    click.option("--worker/--no-worker", default=True, help="Start a worker too."),
    click.option(
        "--server", type=click.Choice(list(SERVERS)), default="gevent" if sys.platform == "win32" else "gunicorn"
    ),
]


def serving_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        function = option(function)
    return function


@click.command("serve")
@serving_options
def command(**options: Any) -> None:
    """Run the web server and the worker."""
    serve(open_campaign(), **options)


def serve(campaign: Campaign, server: str, **options: Any) -> None:
    start_logging()
    redis_url = os.environ.get("EARMARK_REDIS_URL") or None
    deployment = Deployment(campaign.folder, campaign.database_url, redis_url, **options)
    _check(campaign, deployment)
    _welcome(campaign, deployment)
    campaign.close()  # connections must not cross gunicorn's fork
    allow_many_sockets(deployment)
    SERVERS[server](deployment)


def _check(campaign: Campaign, deployment: Deployment) -> None:
    """Find here, where one plain message can say so, what would make the server fail."""
    if deployment.redis_url:
        _check_redis(campaign, deployment.redis_url)
    else:
        with closing(campaign.locks()) as locks:
            if not locks.take("lobby"):
                raise InputError("This campaign is already being served. Several nodes need PostgreSQL and Redis.")
    family = socket.AF_INET6 if ":" in deployment.host else socket.AF_INET
    try:
        socket.create_server((deployment.host, deployment.port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"Cannot listen on {deployment.authority}: {reason}. Try another --port or --host.") from error


def _check_redis(campaign: Campaign, url: str) -> None:
    if campaign.db.is_sqlite:
        raise InputError("EARMARK_REDIS_URL is for several nodes, which need PostgreSQL: set EARMARK_DATABASE_URL too.")
    try:
        import redis
    except ImportError as error:
        raise InputError('Redis needs the "cluster" extra: pip install ".[cluster]"') from error
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=5) as client:
            client.ping()
    except (ValueError, redis.RedisError) as error:
        raise InputError(f"EARMARK_REDIS_URL does not lead to Redis: {error}") from error


def _welcome(campaign: Campaign, deployment: Deployment) -> None:
    with campaign.db.write() as connection:
        owner_link = researchers.owner_link(connection)
    with campaign.db.read() as connection:
        clips = counts(connection)["clips"]
    address = f"http://{deployment.authority}".replace("0.0.0.0", socket.gethostname())
    click.echo(f"Earmark is serving {clips:,} clips from {campaign.folder}\n\n  Play:      {address}/")
    if owner_link:
        click.echo(f"  Research:  {address}{owner_link}\n             (works once, and makes the owner's account)")
    else:
        click.echo(f"  Research:  {address}/research")
    click.echo("\nPress Ctrl-C to stop.")
