import json

import pytest

from earmark.engine.evaluation import proposers, tagging
from earmark.game.evidence import Comparison
from earmark.server.cli.evaluate import command
from earmark.server.store import comparisons, testimony
from earmark.server.store.schema.people import players
from support.taught import Taught, genre_of


@pytest.fixture
def taught(campaign):
    taught = Taught(campaign, clips=40)
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 37)])
    return taught


def vote(taught, *votes):
    with taught.campaign.db.write() as connection:
        testimony.append(connection, comparisons=[Comparison(*row, 1.0, 1, 1) for row in votes])


def test_the_tagger_is_scored_on_labels_that_were_just_imported(earmark, taught, tmp_path):
    page = tmp_path / "report.html"
    result = json.loads(earmark("evaluate", "tagger", "--json", "--shuffles", 1, "--report", page).stdout)
    areas = {row["method"]: row["roc_auc"] for row in result["tables"]["per_tag"]}
    assert (result["clips"], result["tags"], areas["most-common"]) == (36, 4, 0.5)
    assert areas["default"] > 0.95
    assert "<img" in page.read_text()


def test_propagation_takes_a_method_and_classes_by_name(earmark, taught):
    text = earmark("evaluate", "propagation", "--method", "sordo", "--classes", "rock, jazz", "--draws", 1).stdout
    assert "(true tag)  rock  jazz  (none)" in text
    assert "default-audio  " not in text


def test_every_method_of_the_engine_can_be_named():
    for name, methods in (("tagger", tagging.METHODS), ("propagation", proposers.METHODS)):
        option = next(option for option in command.commands[name].params if option.name == "methods")
        assert set(option.type.choices) == set(methods)


def test_similarity_is_scored_against_the_bonus_rounds(earmark, taught):
    vote(taught, (1, 2, 1, 5), (2, 2, 5, 1), (1, 3, 4, 8), (3, 1, 5, 2))
    result = json.loads(earmark("evaluate", "similarity", "--json").stdout)
    assert (result["votes"], result["triples"]) == (4, 2)
    assert result["tables"]["votes"][0].items() >= {"similarity": "descriptors (in use)", "agreement": 0.75}.items()


def test_a_player_votes_once_on_a_triple_and_an_excluded_one_not_at_all(any_campaign):
    taught = Taught(any_campaign)
    vote(taught, (1, 1, 2, 3), (1, 3, 2, 1), (2, 1, 2, 3))
    taught.change(players, players.c.id == 2, excluded=True)
    with any_campaign.db.read() as connection:
        assert comparisons.votes(connection).tolist() == [[3, 2, 1]]


def test_what_is_lacking_is_said(earmark, campaign, tmp_path):
    assert "import features" in earmark("evaluate", "tagger", ok=False).stderr
    Taught(campaign)
    assert "at least 10 clips" in earmark("evaluate", "propagation", ok=False).stderr
    assert "Bonus rounds" in earmark("evaluate", "similarity", ok=False).stderr
    assert "no folder" in earmark("evaluate", "tagger", "--report", tmp_path / "no" / "a.html", ok=False).stderr
