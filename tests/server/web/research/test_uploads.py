import io
import os

import pytest

from earmark.server.web.participants.sound_check import beeps
from support.site import client_for
from support.studied import rows, words_on, work

BATCHES = "/research/add/batches"


@pytest.fixture
def client(campaign):
    return client_for(campaign, "researcher")


def begin(client):
    return f"{BATCHES}/{client.post(BATCHES).json['batch']}"


def send(client, batch, path, content, part="audio", **place):
    form = {"part": part, "path": path, "piece": (io.BytesIO(content), "blob"), **place}
    return client.post(f"{batch}/files", data=form)


def upload_table(client, campaign, kind, text, **options):
    batch = begin(client)
    send(client, batch, "my table.csv", text.encode(), "table")
    client.post(f"{batch}/import", data={"kind": kind, **options})
    work(campaign, "files")
    return words_on(client.get("/research/add"))


def kept(campaign):
    return sorted(path.name for path in (campaign.folder / "uploads").rglob("*") if path.is_file())


def test_audio_is_imported_with_its_table_and_only_tracks_are_kept(client, campaign):
    batch = begin(client)
    send(client, batch, "music/één.wav", b"cut off", size=len(sound := beeps(3)))
    send(client, batch, "music/één.wav", sound[:999], size=len(sound))
    assert "out of turn" in send(client, batch, "music/één.wav", sound[5:], size=len(sound), offset=5).json["error"]
    send(client, batch, "music/één.wav", sound[999:], size=len(sound), offset=999)
    send(client, batch, "music/unfinished.wav", sound[:999], size=len(sound))
    send(client, batch, "music/broken.mp3", b"not audio" * 100_000)
    send(client, batch, "clips.csv", "clip_id,path,title\n007,music/één.wav,Three beeps".encode(), "table")
    assert client.post(f"{batch}/import", data={"kind": "audio"}).status_code == 200
    assert "being imported already" in send(client, batch, "late.wav", beeps(2)).json["error"]
    work(campaign, "files")
    page = words_on(client.get("/research/add"))
    assert "Added 1 clip from 1 file" in page
    assert "Skipped 1 music/broken.mp3:" in page
    assert [(clip.name, clip.title) for clip in rows(campaign, "clips")] == [("007", "Three beeps")]
    assert kept(campaign) == ["één.wav"]
    assert next(campaign.folder.rglob("één.wav")).read_bytes() == sound


def test_a_bad_table_is_explained_by_its_own_name_and_changes_nothing(client, campaign):
    assert "Added 1 clip" in upload_table(client, campaign, "clips", "clip_id,title\na,A")
    page = upload_table(client, campaign, "tags", "clip_id,tag\na,piano\nb,drums")
    assert "failed my table.csv" in page
    assert str(campaign.folder) not in page
    assert not rows(campaign, "evidence")
    page = upload_table(client, campaign, "tags", "clip_id,tag\na,piano\nb,drums", unknown="skip")
    assert "Added 1 label" in page
    assert "my table.csv, row 3" in page
    assert not kept(campaign)


def test_features_and_votes_are_imported_and_all_skipped_rows_can_be_listed(client, campaign):
    assert "Added 2 votes" in upload_table(client, campaign, "votes", "clip_id,tag,player,answer\na,x,1,yes\nb,x,1,no")
    strangers = "".join(f"\nc{n},1,2" for n in range(30))
    page = upload_table(client, campaign, "features", f"clip_id,f1,f2\na,1,2\nb,3,4{strangers}", unknown="skip")
    assert "Added 2 feature vectors" in page
    assert "Skipped 30" in page
    assert "my table.csv\t33\t" in client.get("/research/add/2/skipped").text


@pytest.mark.parametrize(
    "path", ["../outside.mp3", "a/../../../outside.mp3", "/outside.mp3", "", ".", "a\0b", "x" * 300]
)
def test_a_path_that_cannot_lie_in_the_batch_is_refused(client, campaign, path):
    assert send(client, begin(client), path, b"sound").status_code == 400
    assert not kept(campaign)
    assert not list(campaign.folder.parent.rglob("outside.mp3"))


def test_a_file_past_the_limit_is_refused_at_its_first_piece(client):
    assert "1,024 MB" in send(client, begin(client), "long.wav", b"sound", size=2**31).json["error"]


def test_an_empty_or_unknown_batch_is_refused(client):
    assert "No audio file" in client.post(f"{begin(client)}/import", data={"kind": "audio"}).json["error"]
    assert send(client, f"{BATCHES}/..", "a.mp3", b"sound").status_code == 400


def test_an_abandoned_batch_is_cleared_by_a_later_one(client, campaign):
    batch = begin(client)
    send(client, batch, "a.mp3", b"sound")
    os.utime(next((campaign.folder / "uploads" / "incoming").iterdir()), (0, 0))
    begin(client)
    assert not kept(campaign)
