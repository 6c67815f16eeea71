"""The one place that opens audio.

Only the demuxers of real audio containers may run, so a playlist, a concat script or a streaming manifest that poses
as audio is refused before it can name another file or an address. Nothing here imports librosa or scikit-learn.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.frame import format_dtypes
from av.container import InputContainer
from numpy.typing import NDArray

from earmark.engine.resampling import resample

RATE = 22_050
"""Samples a second of everything that `decode` returns: the rate of Ness's features."""

Samples = NDArray[np.float32]
AudioPath = str | os.PathLike[str]

_DEMUXERS = "mp3,flac,ogg,wav,w64,aiff,mov,asf,aac,matroska,caf,au,wv,ape,tta,mpc,mpc8,ac3,eac3,amr,dsf"
# Tags that are not UTF-8 come with surrogates for their bytes. PyAV 19 always does so, and has dropped the option;
# PyAV 18 would raise without it.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
# Lossy decoders need the frames before the first one wanted (MP3's bit reservoir, overlapping transforms).
_PREROLL_SECONDS = 0.5
# Frames are resampled in runs of about this many samples: one call a frame would cost as much as the resampling.
_RUN_SAMPLES = 1 << 17
_TURN_PACKETS = 32
# The first and last packets are decoded singly: they carry the start time and the encoder's padding to be cut.
_EDGE_PACKETS = 4
# Floating-point files can hold any number; anything this far beyond full scale is damage, not sound.
_LOUDEST = 8.0
# A header that claims a rate of a few hertz would make a small file swell to gigabytes.
_LOWEST_RATE, _HIGHEST_RATE = 1000, 3_072_000


class AudioError(ValueError):
    """A file holds no audio that can be read. `reason` is the cause without the file's name."""

    def __init__(self, path: AudioPath, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"{os.fsencode(self.path).decode(errors='replace')}: {self.reason}"


def open_audio(path: AudioPath) -> InputContainer:
    """Open a file that has at least one decodable audio stream, or raise `AudioError`. The caller closes it."""
    file = Path(path)
    try:
        if not file.is_file():
            raise AudioError(path, "not a regular file" if file.exists() else "no such file")
        if file.stat().st_size == 0:
            raise AudioError(path, "the file is empty")
        # The prefix keeps a name such as "http:x.mp3" from being read as an address.
        container: InputContainer = av.open(
            f"file:{file.absolute()}",
            container_options={"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"},
            **_LENIENT_TAGS,
        )
    except PermissionError as error:
        raise AudioError(path, "permission denied") from error
    except (av.FFmpegError, OSError) as error:
        raise AudioError(path, "not an audio file, or damaged") from error
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise AudioError(path, "no audio stream that can be decoded")
    return container


def read_frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """The first audio stream's frames from the current position. Damaged packets are skipped; a cut ends it."""
    decoder = container.streams.audio[0].codec_context
    packets = _packets(container)
    waiting: list[av.Packet[Any]] = list(islice(packets, 2 * _EDGE_PACKETS))
    yield from _decoded(decoder, waiting[:_EDGE_PACKETS])
    del waiting[:_EDGE_PACKETS]
    # Demuxing, decoding and the caller's work each take a turn of many packets, which keeps their code in the cache.
    while more := list(islice(packets, _TURN_PACKETS)):
        waiting += more
        turn, waiting = waiting[:-_EDGE_PACKETS], waiting[-_EDGE_PACKETS:]
        frames = None
        if decoder.name == "mp3float":
            # This decoder finds the frames in a joined packet by itself, which saves a call for each.
            with suppress(av.FFmpegError):
                frames = decoder.decode(av.Packet(b"".join(turn)))
        yield from frames or _decoded(decoder, turn)
    yield from _decoded(decoder, waiting)


def _decoded(decoder: av.AudioCodecContext, packets: "list[av.Packet[Any]]") -> list[av.AudioFrame]:
    frames: list[av.AudioFrame] = []
    for packet in packets:
        with suppress(av.FFmpegError):
            frames += decoder.decode(packet)
    return frames


def _packets(container: InputContainer) -> Iterator[Any]:
    with suppress(av.FFmpegError):
        yield from container.demux(container.streams.audio[0])


def decode(path: AudioPath, *, start: float = 0.0, seconds: float | None = None) -> Samples:
    """Mono float32 samples at `RATE`, the mean of the channels, from `start` for `seconds` (default: to the end).

    A file that is cut short or partly damaged gives what can be read. One that gives nothing raises `AudioError`.
    """
    return np.asarray(_decode(path, start, seconds, RATE, 1)[:, 0])


def decode_stereo(path: AudioPath, *, start: float = 0.0, seconds: float | None = None, rate: int = 44_100) -> Samples:
    """As `decode`, but of shape (2, samples), for listening. Mono is doubled; more than two channels are averaged."""
    return np.ascontiguousarray(_decode(path, start, seconds, rate, 2).T)


def _decode(path: AudioPath, start: float, seconds: float | None, rate: int, channels: int) -> Samples:
    wanted = None if seconds is None else round(seconds * rate)
    with open_audio(path) as container:
        stream = container.streams.audio[0]
        origin = float((stream.start_time or 0) * (stream.time_base or 0))
        sought = start > _PREROLL_SECONDS and _seek(container, origin + start - _PREROLL_SECONDS)
        frames = read_frames(container)
        first = next(frames, None)
        if first is None:
            raise AudioError(path, f"no audio after {start:g} s" if start else "no audio could be decoded")
        position = first.time - origin if sought and first.time is not None else 0.0
        skip = max(0, round((start - position) * rate))
        # A little more than is wanted, so that the resampler's edge falls outside the result.
        until = math.inf if seconds is None else skip / rate + seconds + 0.01
        try:
            with np.errstate(all="ignore"):
                parts = list(_resampled(_runs(chain([first], frames), until), rate, channels))
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(path, "its sample rate, format or channel layout is not supported") from error
    samples = np.concatenate(parts)[skip:][:wanted] if parts else np.empty(0, np.float32)
    if not samples.size:
        raise AudioError(path, f"no audio after {start:g} s" if start else "no audio could be decoded")
    if not (samples.min() >= -_LOUDEST and samples.max() <= _LOUDEST):
        samples = np.nan_to_num(samples).clip(-_LOUDEST, _LOUDEST)
    return samples


def _seek(container: InputContainer, time: float) -> bool:
    """Go to a frame at or before `time`. False where the file cannot seek, and so must be read from its start."""
    try:
        container.seek(round(time * av.time_base))
    except av.FFmpegError:
        return False
    return True


def _runs(frames: Iterator[av.AudioFrame], until: float) -> Iterator[av.AudioFrame]:
    """Join frames into long ones, up to `until` seconds. A change of rate, format or layout starts a new run."""
    fifo, due = av.AudioFifo(), 0.0
    for frame in frames:
        frame.pts = None
        try:
            fifo.write(frame)
        except ValueError:
            if (run := fifo.read()) is not None:
                until -= run.samples / run.sample_rate
                yield run
            fifo, due = av.AudioFifo(), 0.0
            fifo.write(frame)
        due = due or min(_RUN_SAMPLES, until * frame.sample_rate)
        if fifo.samples >= due and (run := fifo.read()) is not None:
            until, due = until - run.samples / run.sample_rate, 0.0
            yield run
            if until <= 0:
                return
    if (run := fifo.read()) is not None:
        yield run


def _resampled(runs: Iterator[av.AudioFrame], rate: int, channels: int) -> Iterator[Samples]:
    """Pieces of shape (samples, channels)."""
    for source_rate, same_rate in groupby(runs, key=lambda run: run.sample_rate):
        if not _LOWEST_RATE <= source_rate <= _HIGHEST_RATE:
            raise ValueError("no such sample rate")
        yield from resample((_mixed(run, channels) for run in same_rate), source_rate, rate, channels)


def _mixed(run: av.AudioFrame, channels: int) -> Samples:
    """As floats in one or two channels. FFmpeg's own downmix is 3 dB louder for stereo, and needs a known layout."""
    kind, count = np.dtype(format_dtypes[run.format.name]), run.layout.nb_channels
    buffers: tuple[Any, ...] = run.planes
    if run.format.is_planar:
        planes = [np.frombuffer(buffer, kind, run.samples) for buffer in buffers]
    else:
        planes = list(np.frombuffer(buffers[0], kind, run.samples * count).reshape(-1, count).T)
    full_scale = 1 if kind.kind == "f" else 2 ** (8 * kind.itemsize - 1)
    if channels == count == 2:
        mixed = np.stack(planes, axis=1, dtype=np.float32) / np.float32(full_scale)
    else:
        total = reduce(partial(np.add, dtype=np.float32), planes)
        mixed = np.multiply(total, 1 / (count * full_scale), dtype=np.float32)[:, None]
    if kind.kind == "u":
        mixed -= 1
    return mixed if mixed.shape[1] == channels else mixed.repeat(channels, axis=1)
