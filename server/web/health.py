"""What a load balancer and Prometheus ask for."""

import os
from hmac import compare_digest

from flask import Blueprint, Response, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from earmark.server.web.visit import require_researcher

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def healthz() -> dict[str, str]:
    """Every request starts by reading the settings, so reaching this view shows that the database answers."""
    return {"status": "ok"}


@blueprint.get("/metrics")
def metrics() -> Response:
    token = os.environ.get("EARMARK_METRICS_TOKEN")
    if not (token and compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode())):
        require_researcher()
    return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)
