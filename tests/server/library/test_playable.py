from contextlib import closing

import av
import numpy as np
import pytest

from earmark.engine.audio import decode_stereo
from earmark.server.errors import InputError
from earmark.server.library import uploads
from earmark.server.library.audio import import_audio
from earmark.server.library.loudness import TARGET_LUFS, loudness
from earmark.server.library.playable import RATE, encode_clips
from earmark.server.progress import unwatched
from earmark.server.store import Campaign
from earmark.server.store.backup import back_up
from earmark.server.store.counts import counts


def write_song(path, level, hertz, rate=44_100):
    time = np.arange(4 * rate) / rate
    samples = (level * np.sin(2 * np.pi * hertz * time))[None].astype(np.float32)
    with av.open(str(path), "w") as file:
        file.metadata.update(title="Telltale", artist="Telltale")
        stream = file.add_stream("flac", rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples, format="flt", layout="mono")
        frame.sample_rate = rate
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_a_full_scale_sine_at_one_kilohertz_in_one_channel_is_minus_three_lufs():
    sine = np.sin(2 * np.pi * 997 * np.arange(100_000) / 44_100)
    assert loudness(np.stack([sine, 0 * sine]), RATE) == pytest.approx(-3.01, abs=0.1)


def test_clips_are_alike_in_level_and_size_and_name_nothing(campaign, tmp_path):
    songs = [write_song(tmp_path / "loud.flac", 0.9, 440), write_song(tmp_path / "faint.flac", 0.01, 2000, rate=48_000)]
    import_audio(campaign, songs, seconds=2)
    assert encode_clips(campaign) == {"encoded": 2}
    files = [campaign.audio_path(clip) for clip in (1, 2)]
    assert [loudness(decode_stereo(file), RATE) for file in files] == pytest.approx([TARGET_LUFS] * 2, abs=1)
    assert files[0].stat().st_size == files[1].stat().st_size
    for file in files:
        with av.open(str(file)) as container:
            assert (container.format.name, container.metadata) == ("mp3", {})
        assert b"Telltale" not in file.read_bytes()
    assert encode_clips(campaign) == {"encoded": 0}


def test_a_source_that_vanished_or_changed_is_named_and_holds_up_no_other(campaign, tmp_path):
    songs = [
        write_song(tmp_path / f"{name}.flac", 0.5, 300 + 50 * n) for n, name in enumerate(("gone", "other", "fine"))
    ]
    import_audio(campaign, songs)
    songs[0].unlink()
    write_song(songs[1], 0.5, 1234)
    with pytest.raises(InputError, match=r"2 of 3 .*gone .*no such file.*other \(its file has changed"):
        encode_clips(campaign)
    with campaign.db.read() as connection:
        assert counts(connection)["playable"] == 1


def test_a_backup_makes_uploaded_clips_playable_from_its_own_copies(campaign, tmp_path):
    (folder := uploads.sealed(campaign, "0123456789abcdef") / uploads.AUDIO / "uploads").mkdir(parents=True)
    song = write_song(folder / "song.flac", 0.5, 440)
    import_audio(campaign, [song])
    back_up(campaign, tmp_path / "copy", unwatched)
    song.unlink()
    with closing(Campaign(tmp_path / "copy")) as restored:
        assert encode_clips(restored) == {"encoded": 1}
