"""An export arrives whole, and harms no file that is not its own."""

import os
from pathlib import Path

import pytest

from earmark.server.digests import digest_of
from earmark.server.errors import InputError
from earmark.server.export.destination import drafted, seal
from support.exported import contents


def put(folder, files, format="csv", meanwhile=lambda: None):
    with drafted(folder, format) as draft:
        for name, data in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(data)
        meanwhile()
        seal(draft, {"options": {"format": format}})


FIRST, SECOND = {"labels.csv": b"1", "audio/a.mp3": b"a"}, {"labels.csv": b"2"}


def test_a_second_export_replaces_the_first_and_keeps_other_files(out):
    put(out, FIRST)
    (out / "notes.txt").write_text("mine")
    put(out, SECOND)
    assert sorted(os.listdir(out)) == ["SHA256SUMS", "export.json", "labels.csv", "notes.txt"]  # noqa: PTH208
    assert [(out / name).read_text() for name in ("labels.csv", "notes.txt")] == ["2", "mine"]


@pytest.mark.parametrize("name", ["labels.csv", "SHA256SUMS", "export.json"])
def test_someones_file_of_the_same_name_is_not_overwritten(out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} is in the way"):
        put(out, FIRST)
    assert contents(out) == {name: b"mine"}


@pytest.mark.parametrize("name", ["labels.csv", "audio/mine.mp3"])
def test_what_was_changed_or_added_within_an_export_is_not_lost(out, name):
    put(out, FIRST)
    (out / name).write_text("mine")
    before = contents(out)
    with pytest.raises(InputError, match="changed or added"):
        put(out, SECOND)
    assert contents(out) == before


def test_an_edit_is_not_lost_for_having_its_checksum_updated(out):
    put(out, FIRST)
    old = digest_of(out / "labels.csv")
    (out / "labels.csv").write_text("mine")
    (out / "SHA256SUMS").write_text((out / "SHA256SUMS").read_text().replace(old, digest_of(out / "labels.csv")))
    with pytest.raises(InputError, match="was edited"):
        put(out, SECOND)


def test_an_export_in_another_format_is_not_replaced(out):
    put(out, FIRST)
    with pytest.raises(InputError, match="format csv"):
        put(out, SECOND, "jams")


def test_a_file_is_no_destination(out):
    out.write_text("mine")
    for folder in (out, out / "below"):
        with pytest.raises(InputError, match="out is a file"):
            put(folder, FIRST)


def test_an_interruption_leaves_the_earlier_export(out, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    put(out, FIRST)
    before = contents(tmp_path)
    for folder in (out, tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt):
            put(folder, SECOND, meanwhile=interrupt)
    assert contents(tmp_path) == before


def test_a_failure_while_moving_in_puts_everything_back(out, monkeypatch):
    put(out, FIRST)
    before, rename = contents(out), Path.rename

    def failing(source, target):
        if source.match("new/SHA256SUMS"):
            raise OSError("No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="No space"):
        put(out, SECOND)
    assert contents(out) == before


def test_a_killed_exports_draft_is_cleared_but_not_a_running_ones(out, tmp_path):
    (tmp_path / ".earmark-draft-killed" / "new").mkdir(parents=True)
    put(out, FIRST, meanwhile=lambda: put(tmp_path / "other", SECOND))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "out"]
    assert (out / "labels.csv").read_text() == "1"
