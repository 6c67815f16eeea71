from contextlib import closing

import pytest

from earmark.server.progress import unwatched
from earmark.server.store import Campaign, players, tags
from earmark.server.store.backup import back_up
from earmark.server.store.schema import collection
from support.player import Player, begin_round, seat_together
from support.server import Server
from support.stocked import stock
from support.tables import everything


def with_a_merged_tag(campaign):
    with stock(campaign).db.write() as connection:
        tags.ids_for(connection, ["pianos", "piano"])
        connection.execute(collection.tags.update().where(collection.tags.c.id == 1).values(merged_into=2))
    return campaign


def test_a_backup_holds_every_row_and_clip(any_campaign, tmp_path):
    back_up(with_a_merged_tag(any_campaign), tmp_path / "copy", unwatched)
    with closing(Campaign(tmp_path / "copy")) as copy:
        assert everything(copy) == everything(any_campaign)
        assert copy.audio_path(3).read_bytes() == any_campaign.audio_path(3).read_bytes()


def test_a_backup_never_replaces_a_folder(campaign, earmark):
    assert "exists already" in earmark("backup", campaign.folder, ok=False).output


@pytest.mark.parametrize("way", ["backup", "move"])
def test_a_game_goes_on_from_a_backup_taken_during_play_and_after_a_move(campaign, earmark, tmp_path, request, way):
    with (
        Server(with_a_merged_tag(campaign).folder, "--no-worker") as server,
        Player(server.url) as ann,
        Player(server.url) as bob,
    ):
        seat_together(ann, bob)
        begin_round(ann, bob)
        ann.move("say", tag="drums")
        if way == "backup":
            earmark("backup", tmp_path / "copy")
            server.kill()
            restored = Server(tmp_path / "copy", "--no-worker")
        else:
            url = request.getfixturevalue("postgres")()
            assert "Stop the server" in earmark("move", url, ok=False).output
            server.kill()
            before = everything(campaign)
            campaign.close()
            earmark("move", url)
            assert "moved to PostgreSQL" in earmark("status", ok=False).output
            with closing(Campaign(campaign.folder, url)) as moved:
                assert everything(moved) == before
                with moved.db.write() as connection:
                    assert players.create(connection, "Next").id == 3
            restored = Server(campaign.folder, "--no-worker", EARMARK_DATABASE_URL=url)
        with restored:
            ann.connect(restored.url)
            ann.phase("playing")
            assert ann.move("say", tag="organ")["round"]["me"]["tags"] == ["drums", "organ"]


def test_a_move_into_a_database_in_use_changes_nothing(campaign, earmark, postgres, tmp_path):
    url = postgres()
    with closing(stock(Campaign(tmp_path / "other", url))) as other:
        before = everything(other)
        assert "already holds a campaign" in earmark("move", url, ok=False).output
        assert everything(other) == before
    earmark("status")
