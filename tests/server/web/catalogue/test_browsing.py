import pytest

from earmark.server.app.site import create_site
from earmark.server.store import Campaign, moderation
from support.catalogued import CLIPS, IDS, catalogue, say
from support.site import client_for

HTML = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    campaign = catalogue(Campaign(tmp_path_factory.mktemp("catalogue")), filler=3)
    yield client_for(campaign)
    campaign.close()


def listed(client, address, **arguments):
    return [clip["clip_id"] for clip in client.get(f"/catalogue/api/{address}", query_string=arguments).json["results"]]


def test_every_address_is_closed_until_a_researcher_opens_the_catalogue(campaign):
    site = create_site(catalogue(campaign, is_open=False))
    outsider, member, researcher = (client_for(campaign, role, site=site) for role in (None, "member", "researcher"))
    rules = [rule for rule in site.url_map.iter_rules() if rule.endpoint.startswith("catalogue.")]
    assert len(rules) >= 15
    for rule in rules:
        address, method = rule.build({"clip": 1})[1], "GET" if "GET" in rule.methods else "POST"
        assert [client.open(address, method=method).status_code for client in (outsider, member)] == [403, 403]
    assert outsider.get("/catalogue", headers=HTML).location.startswith("/sign-in")
    researcher.post("/catalogue/switch", data={"open": "true"})
    assert outsider.get("/catalogue").status_code == 200
    assert member.post("/catalogue/switch", data={"open": "false"}).status_code == 403


def test_an_empty_collection_has_pages_too(campaign):
    researcher = client_for(campaign, "researcher")
    assert "no music yet" in researcher.get("/catalogue").text
    for address in ("?q=piano", "/playlist?q=piano", "/profile", "/api/complete?q=p", "/api/cloud"):
        assert researcher.get(f"/catalogue{address}").status_code == 200


def test_the_api_searches_and_serves_the_clips_audio(visitor):
    found = visitor.get("/catalogue/api/search?q=woodwind&limit=1").json
    assert found["added"] == [{"term": "woodwind", "tag": "flute", "relation": "narrower", "negated": False}]
    audio = visitor.get(found["results"][0]["audio"], headers={"Range": "bytes=0-9"})
    assert (audio.status_code, audio.mimetype, len(audio.data)) == (206, "audio/mpeg", 10)


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("api/search?page=0", 400, "page"),
        ("api/search?limit=201", 400, "limit"),
        (f"api/search?q={'a' * 301}", 400, "300"),
        ("api/similar?id=lied&by=smell", 400, "by"),
        ("api/playlist", 400, "description"),
        ("api/clip?id=%00", 404, "no such clip"),
        ("artist?artist=Nobody", 404, "no such artist"),
        ("audio/999.mp3", 404, "no such clip"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_names_its_cause(visitor, address, status, cause):
    answer = visitor.get(f"/catalogue/{address}")
    assert (answer.status_code, cause in answer.json["error"]) == (status, True)


def test_a_suggestion_is_told_from_a_label_and_names_the_clips_behind_it(visitor):
    tags = visitor.get("/catalogue/api/clip?id=untagged").json["tags"]
    assert [(tag["tag"], tag["kind"], tag["score"], tag["because"]) for tag in tags] == [
        ("piano", "suggestion", 10, ["lied", "nocturne", "etude"]),
        ("slow", "suggestion", 10, ["lied", "nocturne", "syrinx"]),
    ]
    assert {tag["kind"] for tag in visitor.get("/catalogue/api/clip?id=lied").json["tags"]} == {"label"}


def test_clouds_of_an_artist_and_of_the_collection_are_sized_by_weight(visitor):
    cloud = visitor.get("/catalogue/api/cloud?artist=Anna+Bon").json["tags"]
    assert [(tag["tag"], tag["kind"], tag["labelled"], tag["suggested"], tag["size"]) for tag in cloud] == [
        ("flute", "label", 1, 0, 4),
        ("piano", "suggestion", 0, 1, 1),
        ("slow", "label", 1, 1, 5),
    ]
    sizes = {tag["tag"]: tag["size"] for tag in visitor.get("/catalogue/api/cloud").json["tags"]}
    assert sizes["piano"] > sizes["koto"]


def test_similar_clips_go_by_sound_by_tags_or_by_both(visitor):
    assert listed(visitor, "similar", id="nocturne", by="sound")[:3] == ["lied", "untagged", "etude"]
    assert listed(visitor, "similar", id="nocturne", by="tags") == ["untagged", "lied", "etude", "syrinx"]
    assert listed(visitor, "similar", id="riff", by="sound")[:2] == ["a/b?c=<d>", "quarry"]
    assert listed(visitor, "similar", id="riff")[:2] == ["a/b?c=<d>", "quarry"]
    assert listed(visitor, "similar", id="nocturne")[:2] == ["untagged", "lied"]
    assert "lied" not in listed(visitor, "similar", id="nocturne", other_artists=1)


def test_a_clip_without_features_is_compared_by_its_tags(visitor):
    assert listed(visitor, "similar", id="drone0") == ["drone1", "drone2"]
    assert listed(visitor, "similar", id="drone0", by="sound") == []


def test_a_playlist_changes_artist_where_it_can(visitor):
    assert listed(visitor, "playlist", q="piano") == ["nocturne", "etude", "lied", "untagged"]
    assert listed(visitor, "playlist", id="lied", limit=2) == ["lied", "untagged"]


@pytest.mark.parametrize("is_open", [True, False])
def test_a_saved_playlist_plays_without_a_session(campaign, is_open):
    researcher = client_for(catalogue(campaign, is_open=is_open), "researcher")
    lines = researcher.get("/catalogue/playlist.m3u?q=flute%0A/etc/passwd").text.splitlines()
    assert lines[:3] == ["#EXTM3U", "#PLAYLIST:flute /etc/passwd", "#EXTINF:30,Anna Bon - Syrinx"]
    assert client_for(campaign).get(lines[3]).data == campaign.audio_path(IDS["syrinx"]).read_bytes()


def test_names_stay_text_on_every_page(visitor):
    name = "a/b?c=<d>"
    asked = {"": {"q": "rock"}, "clip": {"id": name}, "artist": {"artist": CLIPS[name][0]}, "playlist": {"id": name}}
    for address, arguments in asked.items():
        page = visitor.get(f"/catalogue/{address}", query_string=arguments).text
        assert "&lt;script&gt;alert" in page
        assert "<script>alert" not in page
        assert "<b>" not in page


def test_a_retired_clip_is_neither_shown_nor_played(campaign):
    client = client_for(catalogue(campaign), "researcher")
    with campaign.db.write() as connection:
        moderation.set_retired(connection, client.player.id, IDS["lied"], True)
    assert client.get("/catalogue/clip?id=lied").status_code == 404
    assert client.get(f"/catalogue/audio/{IDS['lied']}.mp3").status_code == 404
    assert "lied" not in client.get("/catalogue/api/clip?id=untagged").text


def test_a_profile_recommends_unknown_clips_from_the_words_that_still_stand(any_campaign):
    member = client_for(catalogue(any_campaign), "member")
    say(any_campaign, member.player, "riff", "rock")
    say(any_campaign, member.player, "lied", "flute", source="catalogue")
    say(any_campaign, member.player, "lied", "flute", 0, "catalogue")
    picks, history = member.get("/catalogue/profile").text.split('id="picks"')[1].split('id="history"')
    assert "alert(1)" in picks
    assert not any(title in picks for title in ("Riff", "Syrinx"))
    assert "Riff" in history
    assert "flute" not in history
