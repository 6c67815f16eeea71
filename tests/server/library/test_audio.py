import csv
import os
import shutil
import socket

import pytest

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.analysis import genres_in
from earmark.server.library.audio import import_audio
from earmark.server.library.clips import import_clips
from earmark.server.store import features, tags, tracks
from support.records import selected
from support.sounds import CODECS, recorded, silence, tone
from support.tables import everything, words, written


@pytest.fixture
def music(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def reasons(summary):
    return {entry["file"]: entry["reason"] for entry in summary["skipped"]}


def places(campaign):
    return selected(campaign, "SELECT name, start, seconds FROM clips ORDER BY name")


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_gives_a_described_clip_with_its_genre(campaign, music, suffix):
    recorded(music / "a" / f"song{suffix}", tone(3), artist="Björk", album="<b>Début</b>", title="=1+1", genre="Pop")
    assert import_audio(campaign, [music])["added"] == 1
    described = selected(campaign, "SELECT name, path, artist, album, title, start, seconds FROM clips")
    assert described == [("song", f"a/song{suffix}", "Björk", "<b>Début</b>", "=1+1", 0, pytest.approx(3, abs=0.2))]
    assert words(campaign) == [("song", "pop", None, 1, 1)]


def test_a_title_that_is_not_utf8_keeps_what_can_be_read(campaign, music):
    file = music / "song.wav"
    recorded(file, tone(3), title="Caf? noir")
    file.write_bytes(file.read_bytes().replace(b"Caf? noir", "Café noir".encode("latin-1")))
    import_audio(campaign, [music])
    assert selected(campaign, "SELECT title FROM clips") == [("Caf\ufffd noir",)]


def test_a_track_is_stored_with_its_features_and_awaits_encoding(any_campaign, music):
    song = recorded(music / "song.wav", tone(2))
    import_audio(any_campaign, [music])
    with any_campaign.db.read() as connection:
        assert features.counts(connection) == {"ness": 1, "descriptors": 1}
        assert features.load(connection, "ness")[1].shape == (1, 64)
        assert [(cut.name, cut.source) for cut in tracks.unready(connection)] == [("song", song)]


@pytest.mark.parametrize(
    ("field", "genres"),
    [("Other", []), ("UNKNOWN", []), ("Rock; Pop, rock", ["rock", "pop"]), ("(17)Rock", ["rock"]), ("255", [])],
)
def test_genres_that_say_nothing_are_no_labels(field, genres):
    assert genres_in(field) == genres


def test_a_genre_lands_on_the_campaign_s_spelling(campaign, music):
    with campaign.db.write() as connection:
        tags.ids_for(connection, ["Pop"], imported=True)
    recorded(music / "song.flac", tone(2), genre="POP")
    import_audio(campaign, [music])
    assert words(campaign) == [("song", "Pop", None, 1, 1)]


def test_genres_can_be_left_out(campaign, music):
    recorded(music / "song.flac", tone(2), genre="Pop")
    import_audio(campaign, [music], genres=False)
    assert words(campaign) == []


def test_a_clip_is_thirty_seconds_from_the_middle(campaign, music):
    recorded(music / "song.wav", tone(50))
    import_audio(campaign, [music])
    assert places(campaign) == [("song", 10, 30)]


def test_a_clip_avoids_silence(campaign, music):
    recorded(music / "hidden.flac", tone(2), silence(30), tone(6), silence(2))
    import_audio(campaign, [music], seconds=5)
    [(_, start, seconds)] = places(campaign)
    assert 32 <= start <= 33
    assert seconds == 5


def test_several_clips_of_a_track_do_not_overlap(campaign, music):
    recorded(music / "song.wav", tone(18))
    import_audio(campaign, [music], seconds=5, clips_per_track=4)
    assert places(campaign) == [("song-1", 0.5, 5), ("song-2", 6.5, 5), ("song-3", 12.5, 5)]


def test_unusable_files_are_listed_and_stop_nothing(campaign, music):
    whole = recorded(music / "whole.mp3", tone(6)).read_bytes()
    written(music, whole[: len(whole) // 2], "half.mp3")
    written(music, whole[:30], "stub.mp3")
    written(music, b"", "empty.mp3")
    written(music, "not music", "text.ogg")
    written(music, "a note", "readme.txt")
    recorded(music / "silent.wav", silence(3))
    recorded(music / "offset.wav", silence(3) + 0.5)
    recorded(music / "blip.wav", tone(0.9))
    (music / "gone.mp3").symlink_to(music / "nowhere")
    (music / "loop").symlink_to(music)
    os.mkfifo(music / "pipe.wav")
    summary = import_audio(campaign, [music])
    assert reasons(summary) == {
        "blip.wav": "shorter than 1 s",
        "empty.mp3": "the file is empty",
        "gone.mp3": "no such file",
        "offset.wav": "silent",
        "pipe.wav": "not a regular file",
        "silent.wav": "silent",
        "stub.mp3": "not an audio file, or damaged",
        "text.ogg": "not an audio file, or damaged",
    }
    assert summary["other_files"] == 1
    assert places(campaign) == [("half", 0, pytest.approx(3, abs=0.2)), ("whole", 0, pytest.approx(6, abs=0.1))]


def test_odd_names_are_imported(any_campaign, music):
    names = [b"caf\xe9.wav", b"-a b%d'\".WAV", b"line\nbreak\x1b.wav", b"http:x.wav", b" .wav", "音楽.wav".encode()]
    for pitch, name in enumerate(names, 300):
        recorded(music / "next.wav", tone(1, pitch)).rename(music / os.fsdecode(name))
    assert import_audio(any_campaign, [music])["added"] == len(names)
    assert {"caf\ufffd", "line break", "http:x", "音楽"} < {name for name, _, _ in places(any_campaign)}
    with any_campaign.db.read() as connection:
        assert all(track.source.is_file() for track in tracks.all_tracks(connection))
    assert import_audio(any_campaign, [music])["present"] == len(names)


def test_files_of_one_name_get_different_ids(campaign, music):
    recorded(music / "a" / "01.wav", tone(1, 300))
    recorded(music / "b" / "01.wav", tone(1, 400))
    import_audio(campaign, [music])
    assert len({name for name, _, _ in places(campaign)}) == 2


def test_running_again_changes_nothing_and_a_copy_is_noticed(campaign, music):
    shutil.copy(recorded(music / "a.flac", tone(2), genre="Pop"), music / "b.flac")
    assert reasons(import_audio(campaign, [music])) == {"b.flac": "a copy of a.flac"}
    before = everything(campaign)
    again = import_audio(campaign, [music])
    assert (again["added"], again["present"], reasons(again)) == (0, 1, {"b.flac": "a copy of a.flac"})
    assert everything(campaign) == before


def test_a_moved_or_retagged_file_stays_the_same_track(any_campaign, music):
    recorded(music / "a.flac", tone(2))
    import_audio(any_campaign, [music])
    moved = music.rename(music.with_name("moved"))
    assert import_audio(any_campaign, [moved])["present"] == 1
    recorded(moved / "a.flac", tone(2), artist="Found at last")
    assert import_audio(any_campaign, [moved])["present"] == 1
    assert selected(any_campaign, "SELECT name, artist FROM clips") == [("a", "Found at last")]
    with any_campaign.db.read() as connection:
        assert [track.source for track in tracks.all_tracks(connection)] == [moved / "a.flac"]


def test_metadata_names_describes_and_places_clips(campaign, music, tmp_path):
    recorded(music / "a.flac", tone(9), artist="From the file", album="Kept")
    table = "clip_id,path,artist,start,seconds\n007,music\\a.flac,From the table,1,2\n008,music/a.flac,,5,3\n"
    import_audio(campaign, [music], metadata=written(tmp_path, table))
    assert selected(campaign, "SELECT name, artist, album, start, seconds FROM clips ORDER BY name") == [
        ("007", "From the table", "Kept", 1, 2),
        ("008", "From the file", "Kept", 5, 3),
    ]


def test_metadata_that_names_none_of_the_files_changes_nothing(campaign, music, tmp_path):
    recorded(music / "a.wav", tone(1))
    with pytest.raises(InputError, match=r"No row of .*table\.csv names one of these files"):
        import_audio(campaign, [music], metadata=written(tmp_path, "clip_id,path\nx,other.wav\n"))
    assert places(campaign) == []


@pytest.mark.parametrize("table_first", [True, False])
def test_audio_and_its_table_meet_in_either_order(campaign, music, tmp_path, table_first):
    recorded(music / "a" / "one.wav", tone(1))
    steps = [
        lambda: import_audio(campaign, [music]),
        lambda: import_clips(campaign, written(tmp_path, "clip_id,path,artist\n007,a/one.wav,Air\n")),
    ]
    for step in steps[:: -1 if table_first else 1]:
        step()
    assert selected(campaign, "SELECT name, artist, seconds FROM clips") == [("007", "Air", 1)]


def test_a_table_cannot_give_the_id_of_one_files_clip_to_another_file(campaign, music, refused):
    recorded(music / "1.wav", tone(1, 300))
    recorded(music / "2.wav", tone(1, 400))
    import_audio(campaign, [music])
    message = refused(import_clips, "clip_id,path\n1,music/1.wav\n2,music/3.wav\n")
    assert message.count("row") == 1
    assert "row 3: the audio of '2' is '2.wav', not 'music/3.wav'" in message


@pytest.mark.parametrize("options", [{"seconds": 0.5}, {"seconds": float("nan")}, {"clips_per_track": 0}])
def test_senseless_options_are_refused(campaign, music, options):
    with pytest.raises(InputError, match=f"A clip lasts 1 to {limits.CLIP_SECONDS} seconds"):
        import_audio(campaign, [music], **options)


def test_a_playlist_posing_as_audio_opens_nothing_else(campaign, music, tmp_path):
    private = recorded(tmp_path / "private.mp3", tone(3))
    (music / "beside.dat").symlink_to(private)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.mp3"
        for number, target in enumerate([private, "beside.dat", address]):
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{target}\n#EXT-X-ENDLIST\n"
            written(music, playlist, f"list{number}.m3u8")
            written(music, playlist + "\n", f"list{number}.mp3")
            written(music, f"ffconcat version 1.0\nfile '{target}'\n", f"script{number}.wav")
        summary = import_audio(campaign, [music, *music.glob("*.m3u8")])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (summary["added"], len(summary["skipped"])) == (0, 9)


def test_real_music_takes_its_ids_and_artists_from_the_table(campaign, shared):
    files = sorted((shared / "emotify" / "audio").iterdir())[:10]
    seen = []
    summary = import_audio(campaign, files, lambda *step: seen.append(step), metadata=shared / "emotify" / "clips.csv")
    assert (summary["clips"], summary["skipped"]) == (10, [])
    assert selected(campaign, "SELECT name, artist FROM clips ORDER BY id")[0] == ("e001", "Voices of Music")
    assert seen == sorted(seen)
    assert seen[-1] == (10, 10)


def test_odd_real_files_are_each_imported_or_explained(campaign, shared):
    with (shared / "formats" / "expected.csv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file))
    summary = import_audio(campaign, [shared / "formats" / "files" / row["file"] for row in expected])
    skipped = reasons(summary)
    assert summary["added"] + len(skipped) == len(expected)
    assert summary["added"] >= 10
    for row in expected:
        if row["decodes"] == "yes" and float(row["seconds"]) > 1.05:
            assert skipped.get(row["file"], "silent").startswith(("silent", "a copy")), row
