"""Damaged files, made by seeded changes to good ones. EARMARK_FUZZ multiplies the number of tries."""

import gzip
import io
import os
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

from earmark.server.errors import InputError
from earmark.server.library.audio import import_audio
from earmark.server.library.clips import import_clips
from earmark.server.library.features import import_features
from earmark.server.library.tags import import_tags
from earmark.server.library.votes import import_votes
from earmark.server.store import revisions
from support.sounds import CODECS, recorded, tone
from support.tables import workbook, written

EFFORT = int(os.environ.get("EARMARK_FUZZ", 1))
SPICE = [
    *(bytes([byte]) for byte in b"\0\n\r\t\"',;|.-=/\\\xff\x1b"),
    *(b"", b"nan", b"1e999", b"9" * 30, b"\xff\xff\xff\x7f", b"\xed\xa0\x80", b"\xef\xbb\xbf", b"clip_id", b"x" * 400),
]
TEXTS = [
    (import_clips, b"clip_id,path,title,start,seconds\n007,x/one.mp3,A,1,2\nd,d.mp3,B,,\n"),
    (import_tags, b"clip_id,tags,count,answer\n007,a;b,2,yes\none.mp3,c,,no\n"),
    (import_tags, b"clip_id\ta\tb\ttitle\n007\t1\t0\tT\n8\t0\t2\tU\n"),
    (import_votes, b"clip_id,tag,player,answer\n007,a,p,yes\n8,b,q,yes\n"),
    (import_features, b"clip_id;a;b\n007;1,5;2\n8;-3;4e2\n"),
]
FRAME = pd.DataFrame({"clip_id": ["007", "8"], "a": [1, 0], "b": [0.0, 1.0]})


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = int(len(data) * chance.random() ** chance.choice([1, 6]))  # headers are where it hurts
        spice = chance.choice([chance.choice(SPICE), chance.randbytes(1), data[chance.randint(0, at) : at][:200]])
        data[at : at + chance.choice([0, 1, len(spice), len(spice), len(spice)])] = spice
    return bytes(data[: chance.randint(0, len(data))] if chance.random() < 0.1 else data)


def damaged_inside(archive, chance):
    """A zip file whose checksums are right, so that the damage reaches the reader."""
    source, file = zipfile.ZipFile(io.BytesIO(archive)), io.BytesIO()
    victim = chance.choice([name for name in source.namelist() if "sheet" in name or name.endswith(".npy")])
    with zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, damaged(source.read(name), chance) if name == victim else source.read(name))
    return file.getvalue()


def changes(campaign):
    with campaign.db.read() as connection:
        return revisions.current(connection)


def imported_or_refused(campaign, importer, path):
    before, refusal = changes(campaign), None
    try:
        importer(campaign, path, **({"replace": True} if importer is import_features else {}))
    except InputError as error:
        refusal = str(error)
    assert refusal is None or (path.name in refusal and changes(campaign) == before)
    return refusal is None


def test_damaged_text_is_imported_or_refused(any_campaign, three_clips, tmp_path):
    chance, outcomes = random.Random(1), set()
    for importer, good in TEXTS * 40 * EFFORT:
        outcomes.add(imported_or_refused(any_campaign, importer, written(tmp_path, damaged(good, chance))))
    assert outcomes == {True, False}


def test_damaged_packed_tables_are_imported_or_refused(campaign, three_clips, tmp_path):
    chance, arrays = random.Random(2), io.BytesIO()
    np.savez_compressed(arrays, clip_id=["007", "8"], x=np.eye(2))
    lists = FRAME.assign(b=[[1.0], [2.0]], notes=[{"a": "b"}] * 2, title=pd.Timestamp(0)).to_parquet(compression=None)
    goods = [gzip.compress(TEXTS[2][1], mtime=0), arrays.getvalue(), FRAME.to_parquet(compression=None), lists]
    book = workbook([[*FRAME], *FRAME.to_numpy().tolist()])
    files = [damaged(good, chance) for good in goods * 20 * EFFORT + [book] * 2 * EFFORT]
    files += [damaged_inside(good, chance) for good in [goods[1]] * 20 * EFFORT + [book] * 4 * EFFORT]
    outcomes = {
        imported_or_refused(campaign, importer, written(tmp_path, data))
        for data in files
        for importer in (import_features, import_tags)
    }
    assert outcomes == {True, False}


@pytest.mark.parametrize("suffix", CODECS)
def test_damaged_audio_is_imported_or_skipped(campaign, tmp_path, suffix):
    chance, good = random.Random(3), recorded(tmp_path / f"good{suffix}", tone(4), title="T", genre="G").read_bytes()
    (tmp_path / "music").mkdir()
    for number in range(10 * EFFORT):
        written(tmp_path / "music", damaged(good, chance), f"{number}{suffix}")
    summary = import_audio(campaign, [tmp_path / "music"], seconds=1)
    assert summary["added"] + len(summary["skipped"]) == 10 * EFFORT
    assert not [entry for entry in summary["skipped"] if "crashed" in entry["reason"]]
