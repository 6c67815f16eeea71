import subprocess
import sys

import pytest
import requests

from earmark.server.app.site import create_site
from earmark.server.store import settings
from support.player import guest
from support.server import Server
from support.site import client_for
from support.stocked import stock


def addresses(site):
    """Every route, with something plausible for each of its blanks."""
    for rule in site.url_map.iter_rules():
        blanks = {name: next(iter(getattr(kind, "items", [1]))) for name, kind in rule._converters.items()}
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield method, rule.build(blanks)[1]


def is_private(path):
    return path.startswith(("/research", "/catalogue", "/api/", "/metrics"))


@pytest.mark.parametrize("role", [None, "guest", "member", "researcher"])
def test_every_route_answers_each_role_with_what_it_may_see(campaign, role):
    site = create_site(stock(campaign))
    routes = list(addresses(site))
    assert len(routes) > 50
    for method, path in routes:
        response = client_for(campaign, role, site=site).open(path, method=method, headers={"Accept": "text/html"})
        assert response.status_code < 500, (method, path)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        refused = response.status_code in (401, 403, 404) or (response.location or "").startswith("/sign-in")
        if role == "researcher":
            assert response.status_code != 403 or not is_private(path), (method, path)
        elif is_private(path) and (path, bool(role)) != ("/api/tags", True):
            assert refused, (method, path)
        if role != "researcher":
            assert "Title 1" not in response.text, (method, path)


def test_no_route_changes_anything_without_its_csrf_token(campaign):
    client = client_for(campaign, "researcher", csrf=True)
    for method, path in addresses(client.application):
        if method != "GET":
            response = client.open(path, method=method)
            assert (response.status_code, "CSRF" in response.json["error"]) == (400, True), path


def test_the_cookie_is_hidden_from_scripts_and_secure_over_https(campaign):
    plain, secure = (client_for(campaign).get(f"{s}://localhost/").headers["Set-Cookie"] for s in ("http", "https"))
    assert ("HttpOnly" in plain, "SameSite=Lax" in plain, "Secure" in plain, "Secure" in secure) == (
        True,
        True,
        False,
        True,
    )


@pytest.mark.parametrize("role", [None, "guest"])
def test_only_a_researcher_may_send_a_large_body(campaign, role):
    client = client_for(campaign, role, csrf=True)
    for method, path in addresses(client.application):
        if method != "GET":
            assert client.open(path, method=method, data=b"x" * 300_000).status_code == 413, path


def test_a_class_of_200_behind_one_address_gets_in_and_a_flood_of_guests_does_not(campaign):
    site = create_site(campaign)
    statuses = [client_for(campaign, site=site).post("/enter").status_code for _ in range(601)]
    assert statuses == [200] * 600 + [429]


def test_markup_in_the_title_stays_text(campaign):
    with campaign.db.write() as connection:
        settings.change(connection, title="<script>x</script>", instructions="<img src=x>")
    page = client_for(campaign).get("/").text
    assert ("&lt;script&gt;x" in page, "<script>x" in page, "<img src=x" in page) == (True, False, False)


@pytest.mark.parametrize("proxies", [0, 1])
def test_forwarded_headers_count_only_when_configured_and_metrics_need_their_token(campaign, proxies):
    with Server(campaign.folder, "--no-worker", "--proxies", str(proxies), EARMARK_METRICS_TOKEN="sesame") as server:
        cookie = requests.get(server.url, headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
        assert ("Secure" in cookie) == bool(proxies)
        assert guest(server.url).get(f"{server.url}/metrics", headers={"Authorization": "Bearer no"}).status_code == 403
        metrics = requests.get(f"{server.url}/metrics", headers={"Authorization": "Bearer sesame"})
        assert "earmark_players_seated 0.0" in metrics.text


def test_the_web_process_loads_no_heavy_library(campaign):
    script = (
        "import sys, pathlib, earmark.server.cli.serve, earmark.server.app.service as service;"
        "service.create_site(service.Campaign(pathlib.Path(sys.argv[1])));"
        "print(*{'librosa', 'sklearn', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, campaign.folder], text=True).strip() == ""
