import json
from contextlib import closing

import pytest

from earmark.server.store import Campaign
from earmark.server.store.database import Database
from earmark.server.store.upgrade import stored_version
from support.stocked import stock

READERS = [
    "status",
    "status --json",
    "search piano",
    "export out",
    "backup out",
    "learn",
    "simulate",
    "settings",
    "researcher list",
    "tag table.csv",
    "evaluate tagger",
    "evaluate propagation",
    "evaluate similarity",
    "evaluate consensus --truth table.csv",
]
ZEROS = dict.fromkeys(("clips", "playable", "tags", "players", "games", "labels", "suggestions", "votes"), 0)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "table.csv").write_text("clip_id,tag\nnowhere,piano\n")
    return path


@pytest.mark.parametrize("command", READERS)
def test_a_command_that_reads_refuses_a_mistyped_folder_and_makes_nothing(earmark, table, command):
    assert "holds no campaign" in earmark(*command.split(), ok=False).stderr
    assert list(table.parent.iterdir()) == [table]


def test_status_counts_nothing_in_an_empty_folder_and_refuses_one_with_other_things(earmark, tmp_path):
    (folder := tmp_path / "data").mkdir()
    assert json.loads(earmark("status", "--json").stdout) == ZEROS
    assert not list(folder.iterdir())
    (folder / "song.mp3").touch()
    assert "holds no campaign" in earmark("status", ok=False).stderr


@pytest.mark.parametrize("file", ["table.csv", "missing.csv"])
def test_status_shows_that_a_refused_first_import_changed_nothing(earmark, table, file):
    earmark("import", "tags", file, ok=False)
    assert json.loads(earmark("status", "--json").stdout) == ZEROS


def test_a_command_that_reads_makes_no_tables_in_an_empty_database(earmark, tmp_path, postgres, monkeypatch):
    monkeypatch.setenv("EARMARK_DATABASE_URL", url := postgres())
    (tmp_path / "data").mkdir()
    assert "holds no campaign" in earmark("search", "piano", ok=False).stderr
    assert json.loads(earmark("status", "--json").stdout) == ZEROS
    with closing(Database(url)) as database:
        assert stored_version(database) is None


def test_on_postgresql_only_status_does_without_the_folder(earmark, tmp_path, postgres, monkeypatch):
    monkeypatch.setenv("EARMARK_DATABASE_URL", url := postgres())
    stock(Campaign(tmp_path / "meant", url), 2).close()
    assert "There is no folder" in earmark("search", "piano", ok=False).stderr
    assert json.loads(earmark("status", "--json").stdout)["clips"] == 2
    assert not (tmp_path / "data").exists()
