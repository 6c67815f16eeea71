import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from earmark.game.deal import Clip, Deal
from earmark.server.store import open_cards, players, settings
from earmark.server.store.open_cards import OpenCard
from earmark.server.web.solo import CARD_SECONDS
from support.site import client_for
from support.toy import CHECKS, QUESTIONS, furnish, stored


def draw(client, **wish):
    return client.post("/verify/cards", json=wish).json["card"]


def answer(client, card, reply="yes", **changes):
    given = {"card": card["number"], "answers": [reply] * len(card["questions"]), "seconds": 5}
    return client.post("/verify/answers", json=given | changes)


def hand(campaign, client, age=0):
    """Put a card with both kinds of check in the player's hand."""
    clips = (Clip(1, "Title 1"),)
    with campaign.db.write() as connection:
        open_cards.put(
            connection, client.player.id, OpenCard(1, time.time() - age, Deal("verify", (clips, clips), CHECKS))
        )
    return {"number": 1, "questions": [question.tag for question in CHECKS]}


def test_answers_become_solo_evidence_with_a_listen_and_points(any_campaign):
    client = client_for(furnish(any_campaign), "guest")
    result = answer(client, draw(client), seconds=10**6).json
    (listen,) = stored(any_campaign, "listens")
    assert (listen.kind, result["track"]["title"]) == ("solo", f"Title {listen.clip_id}")
    assert listen.seconds < 60, "no more than has passed since the deal"
    assert {
        (e.clip_id, e.tag, e.source, e.answer, e.origin, e.probability) for e in stored(any_campaign, "evidence")
    } == {(listen.clip_id, q.tag, "solo", 1, q.origin, q.probability) for q in QUESTIONS}
    assert result["points"] == stored(any_campaign, "players")[0].points == 30
    assert result["next"] == draw(client)


def test_nothing_tells_a_cards_clip_or_answers_before_it_is_answered(campaign):
    client = client_for(furnish(campaign, questions=QUESTIONS + CHECKS), "guest")
    response = client.post("/verify/cards", json={})
    assert set(response.json["card"]) == {"number", "audio", "questions"}
    assert all(isinstance(question, str) for question in response.json["card"]["questions"])
    assert "Set-Cookie" not in response.headers
    download = next(
        str(rule) for rule in client.application.url_map.iter_rules() if rule.endpoint.endswith("own_data.download")
    )
    own_data = json.dumps(client.get(download).json)
    assert "A guest" in own_data
    assert not any(secret in own_data for secret in ("Title", "known", "0.8125"))


def test_a_card_counts_once_even_when_it_is_sent_several_times_at_once(any_campaign):
    client = client_for(furnish(any_campaign), "guest")
    card = draw(client)
    with ThreadPoolExecutor(4) as pool:
        statuses = sorted(pool.map(lambda _: answer(client, card).status_code, range(4)))
    assert statuses == [200, 409, 409, 409]
    assert len(stored(any_campaign, "evidence")) == len(QUESTIONS)


def test_a_reload_keeps_the_card_and_a_skip_changes_it(campaign):
    client = client_for(furnish(campaign), "guest")
    card = draw(client)
    assert draw(client) == card
    assert draw(client, skip=card["number"]) != card
    assert answer(client, card).status_code == 409


def test_nobody_is_asked_the_same_thing_twice(campaign):
    client = client_for(furnish(campaign, 3), "guest")
    card = draw(client)
    for _ in range(3):
        card = answer(client, card).json["next"]
    assert card is draw(client) is None
    assert sorted(listen.clip_id for listen in stored(campaign, "listens")) == [1, 2, 3]


@pytest.mark.parametrize(("reply", "earned", "points"), [("yes", 200, -90), ("no", 40, -40), ("unsure", 40, 0)])
def test_one_button_alone_loses_points_but_no_more_than_the_day_has_earned(campaign, reply, earned, points):
    client = client_for(furnish(campaign), "guest")
    with campaign.db.write() as connection:
        players.award(connection, {client.player.id: earned}, time.time())
    assert answer(client, hand(campaign, client), reply).json["points"] == points
    assert stored(campaign, "players")[0].points == earned + points


def test_bad_old_or_unconsented_answers_store_nothing(campaign):
    client, stranger = client_for(furnish(campaign), "guest"), client_for(campaign, "guest")
    assert answer(client, hand(campaign, client, age=CARD_SECONDS + 1)).status_code == 409
    card = hand(campaign, client)
    assert answer(stranger, card).status_code == 409
    assert answer(client_for(campaign), card).status_code == 403
    for change in ({"answers": ["yes"]}, {"answers": ["yes", "maybe"]}, {"seconds": -1}):
        assert answer(client, card, **change).status_code == 400
    assert client.post("/verify/answers", data=b'{"answers": ["\xff"]}').status_code == 400
    with campaign.db.write() as connection:
        settings.change(connection, consent_version=1)
    assert answer(client, card).status_code == 403
    assert not stored(campaign, "evidence")
