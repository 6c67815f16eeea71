import pytest

from earmark.server.store import moderation, players, tag_scores, tags
from support.catalogued import IDS, catalogue, say


@pytest.fixture
def people(campaign):
    catalogue(campaign)
    with campaign.db.write() as connection:
        return [players.create(connection, f"p{number}", "member") for number in range(11)]


def score(campaign, clip, tag):
    with campaign.db.write() as connection:
        wanted = IDS[clip], tags.ids_for(connection, [tag])[tag]
        return next((found for *pair, found in tag_scores.scores(connection) if tuple(pair) == wanted), None)


def test_a_persons_tag_starts_at_20_and_a_propagated_one_at_10(any_campaign):
    catalogue(any_campaign)
    found = [score(any_campaign, *pair) for pair in (("lied", "piano"), ("untagged", "piano"), ("etude", "slow"))]
    assert found == [20, 10, None]


def test_each_further_person_moves_it_by_one_and_counts_once(campaign, people):
    say(campaign, people[0], "riff", "loud")
    say(campaign, people[0], "riff", "loud", source="catalogue")
    assert score(campaign, "riff", "loud") == 20
    say(campaign, people[1], "riff", "loud")
    say(campaign, people[2], "riff", "loud", source="verified")
    assert score(campaign, "riff", "loud") == 22
    say(campaign, people[2], "riff", "loud", -1, "catalogue")
    assert score(campaign, "riff", "loud") == 20
    say(campaign, people[2], "riff", "loud", 0, "catalogue")  # their answer in the game stands again
    assert score(campaign, "riff", "loud") == 22


def test_a_tag_is_gone_at_0(campaign, people):
    for person in people[:9]:
        say(campaign, person, "untagged", "piano", -1, "catalogue")
    assert score(campaign, "untagged", "piano") == 1
    say(campaign, people[9], "untagged", "piano", -1, "catalogue")
    assert score(campaign, "untagged", "piano") is None


def test_a_suggestion_that_was_voted_on_keeps_its_10_when_the_model_drops_it(campaign, people):
    say(campaign, people[0], "riff", "flute", -1, "catalogue", origin="svm")
    assert score(campaign, "riff", "flute") == 9


def test_echoes_of_the_machine_and_excluded_players_count_for_nothing(campaign, people):
    say(campaign, people[0], "riff", "loud", echo=True, company="machine")
    say(campaign, people[2], "riff", "loud")
    with campaign.db.write() as connection:
        moderation.set_excluded(connection, people[3].id, people[2].id, True)
    assert score(campaign, "riff", "loud") is None


def test_merged_tags_share_a_score_and_blocked_ones_have_none(campaign, people):
    say(campaign, people[0], "lied", "singing")
    with campaign.db.write() as connection:
        ids = tags.ids_for(connection, ["singing", "slow"])
        moderation.merge(connection, people[1].id, ids["singing"], "vocals")
        moderation.set_blocked(connection, people[1].id, ids["slow"], True)
    assert [score(campaign, "lied", tag) for tag in ("vocals", "singing", "slow")] == [21, None, None]
