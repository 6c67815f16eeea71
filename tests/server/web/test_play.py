import pytest

from earmark.server.store import settings, tags
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.play import seats
from earmark.server.tickets import Tickets
from earmark.server.web.play import SENT_WORDS
from support.site import client_for
from support.stocked import stock
from support.toy import stored


def choose(campaign, **changes):
    with campaign.db.write() as connection:
        settings.change(connection, **changes)


def test_looking_makes_no_player_and_entering_makes_one(campaign):
    client = client_for(campaign)
    assert all(client.get(path).status_code == 200 for path in ("/", "/verify", "/leaders", "/register"))
    assert not stored(campaign, "players")
    assert [client.post("/enter").json for _ in range(2)] == [{"next": None, "heard": False}] * 2
    assert len(stored(campaign, "players")) == 1


def test_consent_comes_first_and_the_friend_link_survives_it(campaign):
    choose(campaign, consent_version=1, consent_text="May we?")
    answer = client_for(campaign).post("/enter", query_string={"next": "/?friend=abcdefgh"})
    assert answer.json == {"next": "/consent?next=%2F%3Ffriend%3Dabcdefgh"}


@pytest.mark.parametrize("role", [None, "guest"])
def test_an_uninvited_visitor_is_told_why_they_cannot_play(campaign, role):
    choose(campaign, invitation_only=True)
    answer = client_for(campaign, role).post("/enter")
    assert answer.status_code == 403
    assert "invitation" in answer.json["error"]
    assert len(stored(campaign, "players")) == bool(role)


def test_a_vocabulary_too_large_for_the_page_is_sent_in_part_and_only_to_players(campaign):
    assert client_for(campaign, "guest").get("/vocabulary").json["whole"]
    with campaign.db.write() as connection:
        tags.ids_for(connection, [f"opus {n}" for n in range(SENT_WORDS + 1)], imported=True)
    offer = client_for(campaign, "guest").get("/vocabulary").json
    assert (len(offer["tags"]), offer["whole"]) == (SENT_WORDS, False)
    assert client_for(campaign).get("/vocabulary").status_code == 403


def test_a_report_names_the_latest_partner_and_only_a_player_of_that_game_can_make_it(any_campaign):
    stock(any_campaign)
    ann, gone, bob, outsider = (client_for(any_campaign, "guest") for _ in range(4))
    with any_campaign.db.write() as connection:
        rows = [(7, ann.player.id, 0, None), (7, gone.player.id, 0, 5.0), (7, bob.player.id, 0, None)]
        insert_many(connection, seats, ("game_id", "player_id", "waited", "left_at"), rows)
    report = {"reason": "abuse", "game": 7, "audio": Tickets(any_campaign.secret).address(7, 1, 0, 3)}

    assert outsider.post("/reports", json=report).status_code == 403
    for change in ({"audio": "/audio/00"}, {"reason": "dislike"}, {"game": None}, {"game": 2**70}):
        assert ann.post("/reports", json=report | change).status_code == 400
    assert not stored(any_campaign, "reports")
    for _ in range(2):
        assert ann.post("/reports", json=report).status_code == 200
    assert [(row.player_id, row.partner_id) for row in stored(any_campaign, "reports")] == [
        (ann.player.id, bob.player.id)
    ]
