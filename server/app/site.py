"""The Flask application: sessions, guards and error pages around the blueprints."""

import contextvars
import logging
import pkgutil
from collections.abc import Iterable
from datetime import timedelta
from hashlib import blake2b
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, g, has_request_context, jsonify, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFProtect
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge, ServiceUnavailable

from earmark.server import web
from earmark.server.errors import InputError
from earmark.server.live.stock import Stock
from earmark.server.locations import STATIC, TEMPLATES
from earmark.server.runtime import Offload, call_directly
from earmark.server.store import Campaign, players, settings
from earmark.server.store.database import Conflict, StoreUnavailable
from earmark.server.tickets import PREFIX, Tickets
from earmark.server.web import visit
from earmark.server.web.audio import redeem
from earmark.server.web.throttle import new_limiter

log = logging.getLogger(__name__)

BODY_BYTES = 256 * 1024  # any form; uploads raise it with `visit.accepts`

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # links carry one-time tokens and participants' ids
    "Cache-Control": "no-store",
}


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return has_request_context() and request.is_secure


class Site(Flask):
    """Reads each request on the event loop, and runs its view in a thread."""

    session_interface = Sessions()
    offload: Offload

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith(PREFIX):
            campaign, tickets, stock = (self.extensions[name] for name in ("campaign", "tickets", "stock"))
            return redeem(campaign, tickets, stock.retired, environ, start_response)
        return super().wsgi_app(environ, start_response)

    def dispatch_request(self) -> ResponseReturnValue:
        if request.endpoint == "static":
            return super().dispatch_request()
        request.get_data(parse_form_data=True)  # only the loop may read the socket
        view, context = super().dispatch_request, contextvars.copy_context()
        return self.offload(lambda: context.run(view))


def create_site(campaign: Campaign, offload: Offload = call_directly, stock: Stock | None = None) -> Site:
    site = Site(__name__, static_folder=STATIC, template_folder=TEMPLATES, instance_path=str(campaign.folder))
    site.offload = offload
    site.config.update(
        SECRET_KEY=campaign.secret,
        # Cookies ignore ports, so two campaigns on one machine need two names.
        SESSION_COOKIE_NAME="earmark-" + blake2b(b"cookie", key=campaign.secret, digest_size=4).hexdigest(),
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=365),
        MAX_CONTENT_LENGTH=BODY_BYTES,
        WTF_CSRF_TIME_LIMIT=None,
    )
    site.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    site.extensions.update(
        campaign=campaign, tickets=Tickets(campaign.secret), limiter=new_limiter(), stock=stock or Stock(campaign)
    )

    def recognise(cookie: dict[str, Any]) -> tuple[Any, Any]:
        with campaign.db.read() as connection:
            return settings.load(connection), players.identify(connection, cookie)

    @site.before_request
    def receive() -> None:
        g.settings, g.player = settings.Settings(), None  # what an error page shows if the database is gone
        if request.endpoint == "static":
            return
        g.settings, g.player = offload(recognise, dict(session))
        if g.player and g.player.is_researcher:
            request.max_content_length = getattr(
                site.view_functions.get(request.endpoint or ""), "body_limit", BODY_BYTES
            )
        if (request.content_length or 0) > (limit := request.max_content_length or BODY_BYTES):
            raise RequestEntityTooLarge(f"This is larger than the limit of {limit / 2**20:g} MB.")

    CSRFProtect(site)  # after `receive`, which decides how much of a body may be read
    site.after_request(_guard)
    site.context_processor(lambda: {"settings": visit.settings(), "player": visit.visitor()})
    for error in (HTTPException, InputError, StoreUnavailable, Conflict):
        site.register_error_handler(error, _explain)
    for name in web.BLUEPRINTS:
        site.register_blueprint(pkgutil.resolve_name(f"{web.__name__}.{name}:blueprint"))
    return site


def _guard(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _explain(error: Exception) -> ResponseReturnValue:
    """A page for a browser that navigated here; `{"error": message}` for a script."""
    if isinstance(error, StoreUnavailable | Conflict):
        log.error("%s", error)
        error = ServiceUnavailable("The server cannot reach or write its database. Nothing was saved; try again soon.")
    elif not isinstance(error, HTTPException):
        error = BadRequest(str(error))
    status = error.code or 500
    if "text/html" not in request.accept_mimetypes.values():
        return jsonify(error=error.description), status
    return render_template("error.html", status=status, name=error.name, message=error.description), status
