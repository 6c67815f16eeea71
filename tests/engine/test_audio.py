import csv
import os
import pickle
import socket

import av
import numpy as np
import pytest

from earmark.engine.audio import RATE, AudioError, decode, decode_stereo, open_audio
from earmark.engine.resampling import resample


def tone(hertz, seconds, rate):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def sweep(seconds, rate):
    time = np.arange(seconds * rate) / rate
    return (0.5 * np.sin(2 * np.pi * (200 * time + 40 * time**2))).astype(np.float32)


def write(path, channels, rate=44_100, codec="libmp3lame"):
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        stream.bit_rate = 128_000
        frame = av.AudioFrame.from_ndarray(np.array(channels), format="fltp", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def pitch(samples, rate=RATE):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.mp3", "libmp3lame", 44_100),
        ("a.flac", "flac", 96_000),
        ("a.opus", "libopus", 48_000),
        ("a.wav", "pcm_u8", 8000),
        ("a.wav", "pcm_s24le", 44_100),
        ("a.aiff", "pcm_s16be", 22_050),
        ("a.m4a", "aac", 44_100),
        ("a.wma", "wmav2", 44_100),
    ],
)
def test_each_format_keeps_its_pitch_level_and_length(tmp_path, name, codec, rate):
    samples = decode(write(tmp_path / name, [tone(440, 2, rate)] * 2, rate, codec))
    assert samples.dtype == np.float32
    assert len(samples) / RATE == pytest.approx(2, abs=0.1)
    assert pitch(samples) == pytest.approx(440, abs=1)
    assert samples.std() == pytest.approx(0.5 / 2**0.5, rel=0.1)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.flac", "flac"), ("a.wav", "pcm_s16le")])
def test_an_excerpt_is_the_same_as_that_part_of_the_whole(tmp_path, name, codec):
    path = write(tmp_path / name, [sweep(8, 44_100)], codec=codec)
    whole = decode(path)
    assert len(whole) == 8 * RATE
    assert np.abs(whole - sweep(8, RATE))[1000:-1000].max() < 0.05
    assert np.abs(decode(path, start=3, seconds=2) - whole[3 * RATE : 5 * RATE]).max() < 0.05  # within a sample


def test_stereo_keeps_its_sides_and_other_layouts_become_stereo(tmp_path):
    left, right = decode_stereo(
        write(tmp_path / "a.flac", [tone(300, 1, 48_000), tone(700, 1, 48_000)], 48_000, "flac")
    )
    assert (pitch(left, 44_100), pitch(right, 44_100)) == (300, 700)
    for count in (1, 6):
        both = decode_stereo(write(tmp_path / "b.flac", [tone(300, 1, 44_100)] * count, codec="flac"))
        assert np.abs(both - tone(300, 1, 44_100)).max() < 1e-3


def test_a_cut_or_damaged_file_gives_what_can_be_read(tmp_path):
    path = write(tmp_path / "a.mp3", [sweep(8, 44_100)])
    whole = path.read_bytes()
    half = len(whole) // 2
    path.write_bytes(whole[:half])
    assert len(decode(path)) / RATE == pytest.approx(4, abs=0.2)
    path.write_bytes(whole[:half] + np.random.default_rng(0).bytes(1500) + whole[half + 1500 :])
    assert len(decode(path)) / RATE == pytest.approx(8, abs=0.5)


def test_a_stream_whose_rate_and_layout_change_is_read_to_its_end(tmp_path):
    first = write(tmp_path / "a.mp3", [tone(440, 2, 44_100)] * 2).read_bytes()
    second = write(tmp_path / "b.mp3", [tone(880, 2, 32_000)], 32_000).read_bytes()
    (tmp_path / "both.mp3").write_bytes(first + second)
    samples = decode(tmp_path / "both.mp3")
    assert (pitch(samples[:RATE]), pitch(samples[-RATE:])) == (440, 880)


def test_samples_that_are_not_numbers_do_not_get_through(tmp_path):
    damaged = tone(440, 1, 44_100)
    damaged[[100, 5000]] = np.nan, np.inf
    assert np.isfinite(decode(write(tmp_path / "a.wav", [damaged], codec="pcm_f32le"))).all()


@pytest.mark.parametrize("name", [b"caf\xe9.mp3", b"concat:a|b.mp3", b"100%d ?#.mp3", b"-"])
def test_any_file_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.mp3", [tone(440, 1, 44_100)]).rename(os.fsdecode(name))
    assert len(decode(os.fsdecode(name))) == RATE


@pytest.mark.parametrize("name", ["trap.mp3", "trap.m3u8"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp3\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file_or_address(tmp_path, name, text):
    write(tmp_path / "real.mp3", [tone(440, 1, 44_100)])
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(text.format(port=server.getsockname()[1]))
        with pytest.raises(AudioError):
            decode(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_errors_name_the_file_and_the_cause(tmp_path):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "text.flac").write_text("words " * 500)
    for name, cause in [("gone.mp3", "no such file"), ("empty.mp3", "empty"), ("text.flac", "audio"), ("", "regular")]:
        with pytest.raises(AudioError, match=f"{name}: .*{cause}") as caught:
            open_audio(tmp_path / name).close() or decode(tmp_path / name)
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(AudioError, match="no audio after 9 s"):
        decode(write(tmp_path / "a.mp3", [tone(440, 1, 44_100)]), start=9)


def test_every_sample_file_that_can_be_decoded_is(shared):
    rows = list(csv.DictReader((shared / "formats" / "expected.csv").read_text().splitlines()))
    assert len(rows) > 100
    for row in rows:
        try:
            assert np.isfinite(decode(shared / "formats" / "files" / row["file"])).all()
        except AudioError:
            # FFmpeg's versions disagree on whether the first 0.1 s of an MP3 is all encoder delay.
            assert row["decodes"] == "no" or float(row["seconds"]) < 0.1, row


@pytest.mark.parametrize("cuts", [[], [1, 2, 70, 5000], [44_099]])
def test_halving_has_no_seams_and_removes_what_would_alias(cuts):
    signal = (tone(1000, 1, 44_100) + tone(15_000, 1, 44_100))[:, None]
    halved = np.concatenate(list(resample(np.split(signal, cuts), 44_100, RATE, 1)))[:, 0]
    assert np.abs(halved - tone(1000, 1, RATE))[20:-20].max() < 1e-3
