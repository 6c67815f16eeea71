import re
import time

import numpy as np
import pytest

from earmark.engine.audit import precision_of
from earmark.server.jobs import figures
from earmark.server.jobs.learning import learn
from earmark.server.progress import unwatched
from earmark.server.store import jobs, settings
from earmark.server.store.paging import PAGE_ROWS
from support.site import client_for
from support.stocked import stock
from support.studied import HTML, insert, person, rows, say, submit, tag_ids, words_on

MARKUP = "<i>50%_\"x'"
LISTS = [
    "",
    "/add",
    "/clips",
    "/tags",
    "/invite",
    "/people",
    "/reports",
    "/payments",
    "/export",
    "/history",
    "/settings",
]


def settle(campaign):
    learn(campaign)
    figures.run(campaign, unwatched)


def played(campaign):
    """A researcher's client. Players 1 to 3 agree on clip 1, and player 2 has been reported."""
    stock(campaign, PAGE_ROWS + 2)
    for name, words in [
        ("Bo", ["piano", "guitar"]),
        (MARKUP, ["piano", "guitars", MARKUP]),
        ("Cy", ["piano", "pianos"]),
    ]:
        say(campaign, person(campaign, name), 1, *words, game_id=1, round=1, outcome="won", company="stranger")
    insert(campaign, "reports", at=time.time(), player_id=1, partner_id=2, game_id=1, reason="abuse")
    settle(campaign)
    return client_for(campaign, "researcher")


def read(client, address):
    response = client.get(f"/research{address}", headers=HTML)
    assert response.status_code == 200, address
    assert MARKUP[:3] not in response.text, address
    return words_on(response)


@pytest.fixture
def client(campaign):
    return played(campaign)


def test_every_page_of_an_empty_campaign_opens(campaign):
    client = client_for(campaign, "researcher")
    assert all(read(client, address) for address in LISTS)


def test_every_link_in_the_area_opens_and_keeps_text_as_text(any_campaign):
    client, seen, waiting = played(any_campaign), set(), {""}
    while waiting:
        seen.add(address := waiting.pop())
        read(client, address)
        links = re.findall(r'href="/research([^"&]*)"', client.get(f"/research{address}").text)
        waiting |= {link for link in links if not re.match(r"/clips/(\d\d|[3-9])", link)} - seen
    assert {"/clips/1/tags/1", "/people/2", "/tags?order=typing", "/clips?page=2", *LISTS} <= seen


def test_lists_are_paged_and_searched_literally(client):
    assert f"1 to {PAGE_ROWS} of {PAGE_ROWS + 2}" in read(client, "/clips")
    assert f"Title {PAGE_ROWS + 2}" in read(client, f"/clips?page={10**30}")
    assert "Nothing matches" in read(client, "/clips?q=%25%00")
    assert client.get("/research/tags/names?q=%25_").json == {"tags": [MARKUP]}
    assert client.get("/research/tags?order=password").status_code == 400
    assert client.get(f"/research/clips/{10**30}").status_code == 404


def test_a_label_opens_to_its_evidence_under_every_spelling(client, campaign):
    ids = tag_ids(campaign)
    client.post(f"/research/tags/{ids['pianos']}/merge", data={"into": "piano"})
    page = read(client, f"/clips/1/tags/{ids['piano']}")
    assert page.count("Typed in a game, with a stranger, round won") == 4
    assert "as “pianos”" in page
    assert "3 people described" in page


def test_proposed_merges_are_taken_in_one_step_that_can_be_undone(client, campaign):
    ids = tag_ids(campaign)
    assert "2 proposed merges" in read(client, "/tags")
    page = submit(client, "/research/tags/merge", tags=f"{ids['guitars']} {ids['pianos']}", next="/research/tags")
    assert "Merged “guitars” into “guitar”, “pianos” into “piano”" in page
    assert "proposed merge" not in page
    settle(campaign)
    assert (ids["guitar"], 2) in [(row.tag_id, row.yes) for row in rows(campaign, "labels")]
    assert "Undone" in submit(client, "/research/history/1/undo")
    settle(campaign)
    assert (ids["guitar"], 1) in [(row.tag_id, row.yes) for row in rows(campaign, "labels")]


def test_a_proposal_that_was_turned_down_stays_away(client, campaign):
    client.post(f"/research/tags/{tag_ids(campaign)['pianos']}/keep")
    settle(campaign)
    assert "1 proposed merge " in read(client, "/tags")


def test_a_known_answer_overrules_the_players_until_it_is_cleared(client, campaign):
    def label():
        settle(campaign)
        return next(row.label for row in rows(campaign, "labels") if row.tag_id == tag_ids(campaign)["piano"])

    client.post("/research/clips/1/known", data={"tag": "piano", "answer": "no"})
    assert label() == "no"
    client.post("/research/clips/1/known", data={"tag": "piano", "answer": "unsure"})
    assert label() == "yes"


def test_a_report_shows_what_the_partner_typed_and_leads_to_an_exclusion(client, campaign):
    assert "guitars" in read(client, "/reports")
    assert "Readmit the partner" in submit(client, "/research/people/2/exclude", to="on", next="/research/reports")
    assert "no open reports" in submit(client, "/research/reports/1/close", to="on", next="/research/reports")
    assert [row.excluded for row in rows(campaign, "players")] == [False, True, False, False]


def test_a_refused_step_is_explained_on_the_page_that_it_came_from(client, campaign):
    assert "no tag “lute”" in submit(client, "/research/tags/1/merge", into="lute", next="/research/tags/1")
    assert "cannot be excluded" in submit(client, f"/research/people/{client.player.id}/exclude")
    assert not rows(campaign, "steps")


def test_refused_settings_come_back_as_typed(client):
    page = submit(client, "/research/settings", consent_text="A long text", game_seconds=1)
    assert "Nothing was saved" in page
    assert "A long text" in page
    assert "A long text" not in read(client, "/settings")
    assert "Version 1, in force" in submit(client, "/research/settings", consent_text="語" * 50_000)


def test_the_dashboard_shows_who_plays_and_what_went_wrong(client, campaign):
    insert(campaign, "games", id=1, started_at=1)
    insert(campaign, "seats", game_id=1, player_id=1, waited=3)
    insert(campaign, "seats", game_id=1, player_id=2, waited=9, left_at=2, parting="idle")
    insert(campaign, "playback_failures", at=2, player_id=2, clip_id=2)
    with campaign.db.write() as connection:
        jobs.finish(connection, jobs.enqueue(connection, "model"), error="Out of memory")
    page = read(client, "")
    for shown in ("Playing now Bo", "1 went idle", "Title 2 for 1 person", "A job has failed", "Out of memory"):
        assert shown in page


def test_looking_asks_once_for_new_figures_and_only_after_a_change(client, campaign):
    read(client, "")
    assert not rows(campaign, "jobs")
    say(campaign, 1, 2, "drums")
    read(client, "")
    read(client, "")
    assert [job.kind for job in rows(campaign, "jobs")] == ["figures"]


def test_the_precision_of_suggestions_is_shown_only_once_it_says_something(campaign):
    def overview(**audit):
        with campaign.db.write() as connection:
            settings.write_value(
                connection, "figures", {"audit": {name: part._asdict() for name, part in audit.items()}}
            )
        return read(client, "")

    client, one, many = played(campaign), precision_of(np.array([1.5])), precision_of(np.tile([3.0, 3, 3, -3], 20))
    assert "Too early to tell: 1 suggestion audited" in overview(all=one, svm=one)
    page = overview(all=many, both=many, svm=one)
    assert re.search(r"7\d% are right, between", page)
    assert "SVMtoo few audited" in page
