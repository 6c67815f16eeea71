"""Recognising a reverse proxy that `--proxies` does not name.

Its forwarded address is not believed, since a client could have written it. The request then bears the proxy's address.
"""

from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any

ADVICE = (
    "Requests come through a reverse proxy, but the server was started without --proxies. All players share one "
    "address's rate limits, and pairs in one room go unnoticed. Start it with --proxies 1."
)


def is_unconfigured(environ: Mapping[str, Any]) -> bool:
    """Whether a machine on a private network has forwarded this request for somebody else."""
    peer, forwarded = environ.get("REMOTE_ADDR"), environ.get("HTTP_X_FORWARDED_FOR")
    if not (peer and forwarded) or peer in map(str.strip, forwarded.split(",")):
        return False
    try:
        return not ip_address(peer).is_global
    except ValueError:
        return False
