import re
import time

from earmark.server.store import players
from earmark.server.store.players import DAY_SECONDS
from earmark.server.web.leaders import PLACES
from support.site import client_for


def enrol(campaign, name, points, days_ago=0, role="guest", **columns):
    with campaign.db.write() as connection:
        player = players.create(connection, name, role, **columns)
        players.award(connection, {player.id: points}, time.time() - days_ago * DAY_SECONDS)


def board(client, path="/leaders"):
    return [(int(place), name) for place, name in re.findall(r'(?s)place-(\d+)".*?<bdi>(.*?)<', client.get(path).text)]


def test_the_boards_rank_only_players_in_good_standing_and_ties_share_a_place(any_campaign):
    enrol(any_campaign, "veteran", 900, days_ago=2)
    for name, points in (("a", 100), ("<b>", 100), ("c", 50), ("idle", 0)):
        enrol(any_campaign, name, points)
    for unranked in ({"excluded": True}, {"withdrawn": True}, {"role": "imported"}, {"role": "researcher"}):
        enrol(any_campaign, "unranked", 5000, **unranked)
    client = client_for(any_campaign)
    assert board(client) == [(1, "a"), (1, "&lt;b&gt;"), (3, "c")]
    assert board(client, "/leaders?of=all-time") == [(1, "veteran"), (2, "a"), (2, "&lt;b&gt;"), (4, "c")]


def test_someone_below_the_board_still_sees_their_own_place(campaign):
    for n in range(PLACES + 5):
        enrol(campaign, f"p{n}", 100 + n)
    client = client_for(campaign, "guest")
    with campaign.db.write() as connection:
        players.award(connection, {client.player.id: 10}, time.time())
    assert board(client)[PLACES - 1 :] == [(PLACES, "p5"), (PLACES + 6, "A guest")]
    assert client.get("/standing").json["place_today"] == PLACES + 6
