import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from earmark.server.errors import InputError
from earmark.server.store import Campaign, database, players, revisions, settings, tags
from earmark.server.store.bulk import insert_many
from earmark.server.store.database import Conflict
from earmark.server.store.schema import collection, metadata


def test_the_migrations_build_the_schema(any_campaign):
    with any_campaign.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_read_keeps_its_snapshot_while_others_write(any_campaign):
    with any_campaign.db.read() as reading:
        assert tags.all_tags(reading) == []
        with any_campaign.db.write() as writing:
            tags.ids_for(writing, ["piano"])
        assert tags.all_tags(reading) == []
    with any_campaign.db.read() as reading:
        assert [tag.name for tag in tags.all_tags(reading)] == ["piano"]


def test_a_failed_write_keeps_nothing(any_campaign):
    with pytest.raises(Conflict), any_campaign.db.write() as connection:
        insert_many(connection, collection.tags, ["name"], [(str(n % 3000),) for n in range(3001)])
    with any_campaign.db.read() as connection:
        assert tags.all_tags(connection) == []


@pytest.mark.parametrize("tries", [2, 100_000])
def test_an_urgent_write_waits_for_another_however_often_it_may_poll(campaign, monkeypatch, tries):
    monkeypatch.setattr(database, "URGENT_TRIES", tries)

    def write_second():
        with campaign.db.write(urgent=True) as connection:
            tags.ids_for(connection, ["second"])

    with campaign.db.write() as connection:
        (second := threading.Thread(target=write_second)).start()
        second.join(0.1)
        tags.ids_for(connection, ["first"])
    second.join()
    with campaign.db.read() as connection:
        assert sorted((tag.id, tag.name) for tag in tags.all_tags(connection)) == [(1, "first"), (2, "second")]


def test_bulk_rows_arrive_whole_and_in_order(any_campaign):
    names = [f"tab\t'quote' \\ ?%s 🎵 {n}" for n in range(2501)]
    with any_campaign.db.write() as connection:
        insert_many(connection, collection.tags, ["name", "blocked"], ((name, True) for name in names))
        assert [tag.name for tag in tags.all_tags(connection)] == names


def test_a_lock_has_one_holder_and_ends_with_it(any_campaign):
    with closing(any_campaign.locks()) as one, closing(any_campaign.locks()) as other:
        assert [one.take("lobby"), one.take("lobby"), other.take("lobby"), other.take("job")] == [
            True,
            True,
            False,
            True,
        ]
        one.release("lobby")
        assert other.take("lobby")


def test_the_secret_is_generated_once(any_campaign):
    with closing(Campaign(any_campaign.folder, any_campaign.database_url)) as again:
        assert again.secret == any_campaign.secret
        assert len(again.secret) == 32


def test_points_add_up_in_all_and_by_day(any_campaign):
    with any_campaign.db.write() as connection:
        player = players.create(connection, "Ann")
        for points, at in ((60, 10), (-15, 20), (80, 86_400)):
            players.award(connection, {player.id: points}, at)
        assert players.find(connection, player.id).points == 125
        assert connection.execute(text("SELECT day, points FROM scores ORDER BY day")).all() == [(0, 45), (1, 80)]


def test_a_bad_setting_is_named_and_changes_nothing(campaign):
    with campaign.db.write() as connection:
        settings.change(connection, game_seconds="90")
        with pytest.raises(InputError, match="game_seconds"):
            settings.change(connection, title="New", game_seconds="1")
        assert settings.load(connection) == settings.Settings(game_seconds=90)


def test_a_database_from_a_newer_version_is_refused_untouched(campaign, earmark):
    campaign.close()
    file = campaign.folder / "earmark.db"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    assert "newer Earmark" in earmark("status", ok=False).output
    assert file.read_bytes() == before


def test_a_file_that_is_no_database_is_named_as_such(tmp_path, earmark):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "earmark.db").write_text("not a database " * 100)
    assert "cannot be read" in earmark("status", ok=False).output


def test_the_database_is_private_in_a_folder_that_others_can_read(tmp_path):
    tmp_path.chmod(0o755)
    with closing(Campaign(tmp_path)):
        assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("earmark.db*")} == {0o600}


def test_importing_a_tag_that_a_player_had_typed_renews_the_vocabulary(campaign):
    with campaign.db.write() as connection:
        tags.ids_for(connection, ["zither"])
        before = revisions.current(connection)["vocabulary"]
        for _ in range(2):
            tags.ids_for(connection, ["zither"], imported=True)
            assert revisions.current(connection)["vocabulary"] == before + 1
