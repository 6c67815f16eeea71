import pytest

from earmark.server.library.search import index, results
from earmark.server.library.search.index import Keeper
from earmark.server.library.search.ranking import Filters
from earmark.server.progress import unwatched
from earmark.server.store import moderation, players, revisions, tags
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.derived import labels
from support.catalogued import IDS, catalogue


def names(campaign, keeper, text):
    current = keeper.current()
    with campaign.db.read() as connection:
        return [clip.name for clip, _ in results.search(connection, current, text, Filters()).results]


def label(campaign, clip, tag):
    with campaign.db.write() as connection:
        row = {"clip_id": clip, "tag_id": tags.ids_for(connection, [tag])[tag], "confidence": 0.9, "source": "typed"}
        connection.execute(labels.insert().values(label="yes", **row))
        revisions.bump(connection, "labels", "evidence")


@pytest.fixture
def keeper(campaign):
    kept = Keeper(catalogue(campaign))
    kept.current()
    return kept


def test_new_labels_make_no_request_wait_and_arrive_with_the_workers_rebuild(any_campaign):
    keeper = Keeper(catalogue(any_campaign))
    before = keeper.current()
    label(any_campaign, IDS["riff"], "zing")
    assert keeper.current() is before
    index.rebuild(any_campaign, unwatched)
    assert names(any_campaign, keeper, "zing") == ["riff"]
    assert keeper.current().names is before.names


def test_merges_and_blocks_apply_before_learning_has_caught_up(campaign, keeper):
    with campaign.db.write() as connection:
        researcher, ids = players.create(connection, "r"), tags.ids_for(connection, ["koto", "stone"])
        moderation.merge(connection, researcher.id, ids["koto"], "flute")
        moderation.set_blocked(connection, researcher.id, ids["stone"], True)
    assert names(campaign, keeper, "koto") == names(campaign, keeper, "flute") == ["syrinx", "sakura"]
    assert names(campaign, keeper, "stone") == []


def test_an_old_index_never_shows_a_retired_clip(campaign, keeper, monkeypatch):
    monkeypatch.setattr(index, "QUICK_CLIPS", 0)
    with campaign.db.write() as connection:
        moderation.set_retired(connection, players.create(connection, "r").id, IDS["syrinx"], True)
    assert names(campaign, keeper, "flute") == []


def test_labels_of_clips_that_the_names_do_not_have_yet_are_passed_over(campaign, keeper):
    with campaign.db.write() as connection:
        clip = connection.execute(clips.insert().values(name="new").returning(clips.c.id)).scalar_one()
    label(campaign, clip, "flute")
    index.rebuild(campaign, unwatched)
    assert names(campaign, keeper, "flute") == ["syrinx"]


def test_a_damaged_file_is_rebuilt(campaign, keeper):
    for file in (campaign.folder / "search").iterdir():
        file.write_bytes(file.read_bytes()[:100])
    assert names(campaign, Keeper(campaign), "flute") == ["syrinx"]
