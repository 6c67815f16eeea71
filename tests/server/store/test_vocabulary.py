import pytest

from earmark.game.rules import Refused
from earmark.server.store import moderation, players, settings, tags, vocabulary
from support.catalogued import catalogue, say
from support.site import client_for


def loaded(campaign):
    with campaign.db.read() as connection:
        return vocabulary.load(connection)


def test_a_word_is_offered_once_two_people_have_used_it_unprompted(any_campaign):
    campaign = catalogue(any_campaign)
    with campaign.db.write() as connection:
        first, echoer, second = (players.create(connection, name) for name in "abc")
    say(campaign, first, "riff", "nyckelharpa")
    say(campaign, first, "lied", "nyckelharpa")
    say(campaign, echoer, "riff", "nyckelharpa", echo=True)
    say(campaign, echoer, "riff", "nyckelharpa", source="verified")
    assert loaded(campaign).complete("nyck") == []
    say(campaign, second, "etude", "nyckelharpa")
    assert loaded(campaign).complete("nyck") == ["nyckelharpa"]


def test_the_researchers_choices_reach_the_vocabulary(campaign):
    with campaign.db.write() as connection:
        researcher = players.create(connection, "r", "researcher")
        tags.ids_for(connection, ["rock"])
        ids = tags.ids_for(connection, ["Rock", "fiddle", "violin"], imported=True)
        moderation.merge(connection, researcher.id, ids["fiddle"], "violin")
        settings.change(connection, fixed_vocabulary=True)
    words = loaded(campaign)
    assert (words.clean("rock").tag, words.clean("fiddle").tag) == ("Rock", "violin")
    with pytest.raises(Refused, match="fixed list"):
        words.clean("piano")


def test_completion_is_served_to_players_and_not_to_outsiders(campaign):
    catalogue(campaign, is_open=False)
    assert client_for(campaign, "guest").get("/api/tags?q=sto").json["tags"][0] == "stone"
    assert client_for(campaign).get("/api/tags?q=sto").status_code == 403
