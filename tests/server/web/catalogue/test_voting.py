import pytest

from earmark.server.jobs.learning import learn
from earmark.server.library.search import index
from earmark.server.progress import unwatched
from earmark.server.store import settings
from earmark.server.web.catalogue import voting
from support.catalogued import catalogue
from support.records import selected
from support.site import client_for

CAST = "SELECT name, answer, chosen, origin FROM evidence JOIN tags ON tags.id = tag_id WHERE source = 'catalogue'"


@pytest.fixture
def member(campaign):
    return client_for(catalogue(campaign), "member")


def vote(client, tag, answer, clip="untagged"):
    return client.post("/catalogue/api/vote", json={"clip_id": clip, "tag": tag, "vote": answer})


def annotate(client, tag, category=None, clip="untagged"):
    return client.post("/catalogue/api/annotate", json={"clip_id": clip, "tag": tag, "category": category})


def marks(answer):
    return {mark["tag"]: mark for mark in answer.json["tags"]}


def test_a_vote_counts_once_and_can_be_changed_or_taken_back(any_campaign):
    member = client_for(catalogue(any_campaign), "member")
    assert [vote(member, "piano", answer).json["score"] for answer in (1, 1, -1, 0, 0)] == [11, 11, 9, 10, 10]
    cast = selected(any_campaign, f"{CAST} ORDER BY evidence.id")
    assert cast == [("piano", answer, "cloud", "both") for answer in (1, -1, 0)]


def test_votes_become_a_label_that_search_finds(campaign, member):
    for voter in (member, client_for(campaign, "member", site=member.application)):
        annotate(voter, "wistful")
    learn(campaign)
    index.rebuild(campaign, unwatched)
    assert marks(member.get("/catalogue/api/clip?id=untagged"))["wistful"]["kind"] == "label"
    assert member.get("/catalogue/api/search?q=wistful").json["results"][0]["clip_id"] == "untagged"


def test_only_its_voters_still_see_a_tag_that_is_gone(campaign, member):
    voters = [client_for(campaign, "member", site=member.application) for _ in range(10)]
    last = [vote(voter, "piano", -1) for voter in voters][-1]
    assert marks(last)["piano"]["kind"] == "gone"
    assert "piano" not in marks(member.get("/catalogue/api/clip?id=untagged"))
    assert vote(member, "piano", 1).status_code == 404
    assert vote(voters[0], "piano", 0).json["score"] == 1


def test_an_annotation_is_cleaned_starts_at_20_and_can_be_taken_back(member):
    mark = marks(annotate(member, " Violins "))["violin"]
    assert (mark["score"], mark["kind"], mark["category"], mark["vote"]) == (20, "unconfirmed", "instrumentation", 1)
    assert "violin" not in marks(vote(member, "violin", 0))


def test_writing_a_tag_that_is_shown_is_a_vote(member):
    assert [annotate(member, text).json["score"] for text in ("piano", "no slow")] == [11, 9]


def test_a_new_word_takes_the_chosen_category_and_a_known_one_keeps_its_own(member):
    for tag in ("wistful", "violin", "stone"):
        found = marks(annotate(member, tag, "lyrics"))
    assert [found[tag]["category"] for tag in ("wistful", "violin", "stone")] == ["lyrics", "instrumentation", None]


def test_bad_input_says_why_and_stores_nothing(campaign, member):
    assert "Links" in annotate(member, "example.com").json["error"]
    assert "must be one of" in annotate(member, "calm", "colour").json["error"]
    assert vote(member, "piano", 5).status_code == 400
    assert vote(member, "anything at all", 1).status_code == vote(member, "piano", 1, "nowhere").status_code == 404
    assert selected(campaign, CAST) == []


def test_visitors_guests_and_those_who_have_not_consented_cannot_vote(campaign, member):
    others = [client_for(campaign, role, site=member.application) for role in (None, "guest")]
    assert all("Sign in" in vote(client, "piano", 1).json["error"] for client in others)
    assert "data-vote" not in others[0].get("/catalogue/clip?id=untagged").text
    with campaign.db.write() as connection:
        settings.change(connection, consent_version=1)
    assert "consent" in annotate(member, "calm").json["error"]
    assert selected(campaign, CAST) == []


def test_one_person_cannot_flood_a_cloud(member, monkeypatch):
    monkeypatch.setattr(voting, "MOST_ANNOTATIONS", 2)
    assert [annotate(member, tag).status_code for tag in ("calm", "dark", "warm")] == [200, 200, 400]


def test_votes_are_throttled(member):
    assert any(vote(member, "piano", 1, "nowhere").status_code == 429 for _ in range(481))
