"""Rate limits on HTTP actions, for each web process. Those by address let a class of 200 share one."""

import logging

from flask import abort, current_app, request
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from earmark.server import proxy

log = logging.getLogger(__name__)

ADVICE_RATE = parse("1 per hour")
RATES = {
    "guests": parse("600 per 10 minutes"),  # by address
    "sign-in": parse("600 per 10 minutes"),  # by address: each costs a password hash
    "password": parse("10 per 5 minutes"),  # by account and address
    "votes": parse("240 per minute"),  # by player
    "reports": parse("20 per 10 minutes"),  # by player
    "own data": parse("10 per minute"),  # by player
    "cards": parse("120 per minute"),  # by player, on the solo page
}


def new_limiter() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())


def throttle(action: str, who: object = None) -> None:
    """Count one action for `who`, by default the request's address, and answer 429 past its rate."""
    key = str(request.remote_addr if who is None else who)
    limiter = current_app.extensions["limiter"]
    if proxy.is_unconfigured(request.environ) and limiter.hit(ADVICE_RATE, "advice"):
        log.warning(proxy.ADVICE)
    if not limiter.hit(RATES[action], action, key):
        abort(429, f"Too many tries: the limit is {RATES[action]}. Wait a little.")
