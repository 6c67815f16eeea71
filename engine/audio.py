"""The one place that opens audio.

Only the demuxers of real audio containers may run, so a playlist, a concat script or a streaming manifest that poses
as audio is refused before it can name another file or an address. Nothing here imports librosa or scikit-learn.
"""

import os
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.audio.frame import format_dtypes
from av.container import InputContainer
from numpy.typing import NDArray

RATE = 22_050
"""Samples a second of everything that `decode` returns: the rate of Ness's features."""

Samples = NDArray[np.float32]
AudioPath = str | os.PathLike[str]

_DEMUXERS = "mp3,flac,ogg,wav,w64,aiff,mov,asf,aac,matroska,caf,au,wv,ape,tta,mpc,mpc8,ac3,eac3,amr,dsf"
# Lossy decoders need the frames before the first one wanted (MP3's bit reservoir, overlapping transforms).
_PREROLL_SECONDS = 0.5
# Frames are resampled in runs of about this many samples: one call a frame would cost as much as the resampling.
_RUN_SAMPLES = 1 << 16
# Floating-point files can hold any number; anything this far beyond full scale is damage, not sound.
_LOUDEST = 8.0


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
        container = av.open(
            f"file:{file.absolute()}",
            container_options={"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"},
            metadata_errors="replace",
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
    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue
    except av.FFmpegError:
        return


def decode(path: AudioPath, *, start: float = 0.0, seconds: float | None = None) -> Samples:
    """Mono float32 samples at `RATE`, the mean of the channels, from `start` for `seconds` (default: to the end).

    A file that is cut short or partly damaged gives what can be read. One that gives nothing raises `AudioError`.
    """
    return np.asarray(_decode(path, start, seconds, RATE, "mono")[0])


def decode_stereo(path: AudioPath, *, start: float = 0.0, seconds: float | None = None, rate: int = 44_100) -> Samples:
    """As `decode`, but of shape (2, samples), for listening. Mono is doubled; more than two channels are averaged."""
    return _decode(path, start, seconds, rate, "stereo")


def _decode(path: AudioPath, start: float, seconds: float | None, rate: int, layout: str) -> Samples:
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
        until = None if seconds is None else skip / rate + seconds + 0.01
        try:
            parts = list(_resampled(_runs(first, frames, until), rate, layout))
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(path, "its sample format or channel layout is not supported") from error
    samples = np.hstack(parts)[:, skip:][:, :wanted] if parts else np.empty(0, np.float32)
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


def _runs(frame: av.AudioFrame | None, rest: Iterator[av.AudioFrame], until: float | None) -> Iterator[av.AudioFrame]:
    """Join frames into long ones, up to `until` seconds. A change of rate or layout starts a new run."""
    elapsed = 0.0
    while frame is not None and (until is None or elapsed < until):
        fifo = av.AudioFifo()
        rate = frame.sample_rate
        room = _RUN_SAMPLES if until is None else min(_RUN_SAMPLES, (until - elapsed) * rate)
        while frame is not None and fifo.samples < room:
            frame.pts = None
            try:
                fifo.write(frame)
            except ValueError:
                if not fifo.samples:
                    raise
                break
            frame = next(rest, None)
        if (run := fifo.read()) is not None:
            elapsed += run.samples / rate
            yield run


def _resampled(runs: Iterator[av.AudioFrame], rate: int, layout: str) -> Iterator[Samples]:
    for _, same_rate in groupby(runs, key=lambda run: run.sample_rate):
        resampler = av.AudioResampler(format="fltp", layout=layout, rate=rate)
        for run in chain(same_rate, [None]):
            for frame in resampler.resample(None if run is None else _mixed(run, layout)):
                yield np.asarray(frame.to_ndarray(), dtype=np.float32)


def _mixed(run: av.AudioFrame, layout: str) -> av.AudioFrame:
    """As floats in mono or stereo. FFmpeg's own downmix is 3 dB louder for stereo, and needs a known layout."""
    kind = np.dtype(format_dtypes[run.format.name])
    channels = run.layout.nb_channels
    if run.format.is_planar:
        planes = [np.frombuffer(plane, kind, run.samples) for plane in run.planes]
    else:
        planes = list(np.frombuffer(run.planes[0], kind, run.samples * channels).reshape(-1, channels).T)
    full_scale = 1 if kind.kind == "f" else 2 ** (8 * kind.itemsize - 1)
    with np.errstate(all="ignore"):
        if layout == "stereo" and channels == 2:
            mixed = np.array(planes, np.float32) / full_scale
        else:
            mixed = planes[0].astype(np.float32)
            for plane in planes[1:]:
                mixed += plane
            mixed *= 1 / (channels * full_scale)
            mixed = np.array([mixed, mixed]) if layout == "stereo" else mixed[None]
    if kind.kind == "u":
        mixed -= 1
    frame = av.AudioFrame.from_ndarray(mixed, format="fltp", layout=layout)
    frame.sample_rate = run.sample_rate
    return frame
