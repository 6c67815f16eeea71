import gzip
import io
import json
import shutil
import signal
import struct
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earmark.server.library import limits
from support.records import selected
from support.sounds import recorded, tone
from support.tables import words, written

# Programs that prepare a process and then run the command in it.
CAPPED = """
import os, resource
os.environ.update(OPENBLAS_NUM_THREADS="1", MALLOC_ARENA_MAX="1", ARROW_DEFAULT_MEMORY_POOL="system")
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
"""
KILLED = """
import os, signal
from earmark.server.library import audio
from earmark.server.store import imported, pacing
pacing.ROWS_AT_REST, audio.COMMIT_FILES, calls, append = 2, 1, [], imported.append
def fatal(*arguments, **options):
    calls.append(append(*arguments, **options))
    if len(calls) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
imported.append = fatal
"""


def run_apart(prelude, folder, *arguments):
    program = f"{prelude}\nfrom earmark.server.cli import main\nmain()"
    command = [sys.executable, "-c", program, "--data", folder / "data", "import", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_audio_says_what_it_added_and_skipped(earmark, tmp_path):
    recorded(tmp_path / "music" / "song.mp3", tone(2), genre="Pop")
    written(tmp_path / "music", "", "empty\x1b.mp3")
    assert earmark("import", "audio", tmp_path / "music").stdout.splitlines() == [
        "Skipped empty\\x1b.mp3: the file is empty",
        "Added 1 clip from 1 file, with 1 genre label.",
        "Next: earmark serve",
    ]
    assert json.loads(earmark("import", "audio", tmp_path / "music", "--json").stdout)["present"] == 1


def test_audio_fails_if_nothing_was_usable(earmark, tmp_path):
    result = earmark("import", "audio", written(tmp_path, "", "empty.mp3"), ok=False)
    assert "empty.mp3: the file is empty\nNo usable audio file was found." in result.stderr


def test_a_clips_table_brings_the_audio_that_lies_beside_it(earmark, campaign, tmp_path):
    recorded(tmp_path / "a" / "one.wav", tone(1))
    earmark("import", "clips", written(tmp_path, f"clip_id,path\n1,a/one.wav\n2,b/two.wav\n3,\n4,{'x' * 300}/y\n"))
    assert selected(campaign, "SELECT name, seconds FROM clips") == [("1", 1), ("2", None), ("3", None), ("4", None)]


def test_each_table_command_reports_in_words_and_in_json(earmark, tmp_path):
    for kind, table, line in [
        ("clips", "clip_id\na\nb\n", "Added 2 clips and updated 0."),
        ("tags", "clip_id,tag\na,x\nb,x\n", "Added 2 labels on 2 clips and 1 tag."),
        ("features", "clip_id,f\na,1\nb,2\n", "Stored 1 feature for 2 clips."),
        ("votes", "clip_id,tag,player,answer\na,x,p,yes\na,y,q,yes\n", "Added 2 votes on 1 clip and 2 tags."),
    ]:
        assert earmark("import", kind, written(tmp_path, table)).stdout.splitlines()[0] == line
        again = json.loads(earmark("import", kind, tmp_path / "table.csv", "--json").stdout)
        assert (again["added"], again["present"]) == (0, 2)


def test_an_export_comes_back_unchanged(earmark, campaign, tmp_path):
    earmark("import", "clips", written(tmp_path, "clip_id,title\n007,=1+1\n-a,'=2\n"))
    earmark("import", "tags", written(tmp_path, "clip_id,tag,count\n007,=x,3\n-a,null,1\n"))
    earmark("import", "votes", written(tmp_path, "clip_id,tag,player,answer\n007,@y,p,no\n"))
    earmark("export", tmp_path / "out")
    clips = selected(campaign, "SELECT name, title FROM clips")
    campaign.close()
    shutil.rmtree(tmp_path / "data")
    for kind, name in [("clips", "clips"), ("tags", "labels"), ("votes", "votes")]:
        earmark("import", kind, tmp_path / "out" / f"{name}.csv")
    assert selected(campaign, "SELECT name, title FROM clips") == clips
    assert [(*word[:2], *word[3:]) for word in words(campaign)] == [
        ("-a", "null", 1, 1),
        ("007", "=x", 1, 3),
        ("007", "@y", -1, 1),
    ]


def test_a_killed_import_of_votes_is_finished_by_running_it_again(earmark, campaign, tmp_path):
    votes = [(f"c{number}", f"t{number % 3}", f"p{number % 2}") for number in range(9)]
    table = written(tmp_path, "\n".join(["clip_id,tag,player", *map(",".join, votes)]))
    assert run_apart(KILLED, tmp_path, "votes", table).returncode == -signal.SIGKILL
    assert len(words(campaign)) == 4
    earmark("import", "votes", table)
    assert [word[:3] for word in words(campaign)] == votes


def test_a_killed_import_of_audio_leaves_whole_tracks_and_is_finished_by_running_it_again(earmark, campaign, tmp_path):
    for number in range(5):
        recorded(tmp_path / "music" / f"{number}.flac", tone(1, 300 + number), genre="Pop")
    counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in ("tracks", "clips", "evidence"))
    assert run_apart(KILLED, tmp_path, "audio", tmp_path / "music").returncode == -signal.SIGKILL
    assert selected(campaign, counts) == [(2, 2, 2)]
    earmark("import", "audio", tmp_path / "music")
    assert selected(campaign, counts) == [(5, 5, 5)]


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)


def swelling_gzip(path):
    path.write_bytes(gzip.compress(b"1,a\n" * (1 << 18)) * 1025)


def swelling_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = limits.WORKBOOK_BYTES + 1


def far_cell(path):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "clip_id"
    book.save(file)
    path.write_bytes(file.getvalue())


def swelling_parquet(path):
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 100_000])
    pq.write_table(pa.table({"clip_id": column}), path, store_schema=False)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (huge_file, "more than 1,024 MB"),
        (swelling_gzip, "more than 1,024 MB"),
        (swelling_workbook, "more than 256 MB"),
        (far_cell, "spans too many cells"),
        (swelling_parquet, "or 1,024 MB"),
    ],
)
def test_a_table_past_a_limit_is_refused_within_a_memory_cap(tmp_path, make, message):
    make(tmp_path / "table")
    result = run_apart(CAPPED, tmp_path, "clips", tmp_path / "table")
    assert result.returncode == 1
    assert message in result.stderr


def test_audio_past_the_limit_is_refused_within_a_memory_cap(tmp_path):
    size = 8000 * (limits.TRACK_SECONDS + 1)
    with (tmp_path / "long.wav").open("wb") as file:
        form = struct.pack("<IHHIIHH", 16, 1, 1, 8000, 8000, 1, 8)
        file.write(b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + form + b"data" + struct.pack("<I", size))
        file.truncate(size + 44)
    assert "long.wav: longer than 4 hours" in run_apart(CAPPED, tmp_path, "audio", tmp_path / "long.wav").stderr
