import re

import pytest

from earmark.server.app.site import create_site
from earmark.server.store import researchers
from support.site import client_for
from support.studied import HTML, rows, submit


def owner_link(campaign):
    with campaign.db.write() as connection:
        return researchers.owner_link(connection)


@pytest.mark.parametrize("role", [None, "guest", "member"])
def test_nobody_but_a_researcher_reaches_any_address_of_the_area(campaign, role):
    site = create_site(campaign)
    client = client_for(campaign, role, site=site)
    rules = [rule for rule in site.url_map.iter_rules() if rule.rule.startswith("/research")]
    assert len(rules) > 30
    for rule in rules:
        method = "POST" if "POST" in rule.methods else "GET"
        response = client.open(re.sub("<.*?>", "1", rule.rule), method=method)
        assert response.status_code == 403 or response.location.startswith("/sign-in?"), rule


def test_a_form_without_its_token_changes_nothing(campaign):
    client = client_for(campaign, "researcher", csrf=True)
    assert client.post("/research/tags", data={"names": "piano"}).status_code == 400
    assert not rows(campaign, "tags")


def test_the_owner_link_works_once_and_survives_mistakes(any_campaign):
    link, owner, late = owner_link(any_campaign), client_for(any_campaign), client_for(any_campaign)
    assert owner_link(any_campaign) == link
    assert late.get(link + "x").status_code == 404
    assert late.get(link).status_code == 200
    assert "8 to 256" in submit(owner, link, name="Ada", password="short")
    assert "Start your campaign" in submit(owner, link, name="Ada", password="correct horse")
    assert late.post(link, data={"name": "Eve", "password": "correct horse"}, headers=HTML).status_code == 404
    assert owner_link(any_campaign) is None
    assert [row.name for row in rows(any_campaign, "players")] == ["Ada"]
