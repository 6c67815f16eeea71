"""Change the rate of audio that arrives in pieces of shape (samples, channels), with no delay and no seams."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from earmark.engine.arrays import Floats

_REACH = 32
# A half-band low-pass filter of 63 taps. Its even taps are zero but for the middle one, so only odd samples need it.
_OFFSETS = 2 * (np.arange(2 * _REACH)[:, None] - np.arange(_REACH)) + 1 - _REACH
_WINDOW = np.i0(7 * np.sqrt(np.maximum(1 - (_OFFSETS / _REACH) ** 2, 0))) * (np.abs(_OFFSETS) < _REACH)
_TAPS = np.sinc(_OFFSETS / 2) * _WINDOW
_EARLY, _LATE = np.vsplit((_TAPS / (2 * _TAPS[:, 0].sum())).astype(np.float32), 2)


def resample(pieces: Iterable[Floats], source: int, target: int, channels: int) -> Iterator[Floats]:
    if source == target:
        yield from pieces
    elif source == 2 * target and channels == 1:
        yield from _halve(pieces)
    else:
        stream = soxr.ResampleStream(source, target, channels)
        yield from map(stream.resample_chunk, pieces)
        yield stream.resample_chunk(np.empty((0, channels), np.float32), last=True)


def _halve(pieces: Iterable[Floats]) -> Iterator[Floats]:
    """Most music is at 44.1 kHz, twice the engine's rate. As a matrix product, that takes half the time of soxr."""
    pending = np.zeros(_REACH, np.float32)
    for piece in pieces:
        pending = np.concatenate([pending, piece[:, 0]])
        yield (halved := _filtered(pending))
        pending = pending[2 * len(halved) :]
    yield _filtered(np.pad(pending, (0, 4 * _REACH)))[: (len(pending) - _REACH + 1) // 2]


def _filtered(samples: Floats) -> Floats:
    """Every second sample from the 32nd on, for as many whole blocks as have their context."""
    blocks = len(samples) // (2 * _REACH)
    odd = np.ascontiguousarray(samples[1 : 2 * _REACH * blocks : 2]).reshape(blocks, _REACH)
    result = odd[:-1] @ _EARLY
    result += odd[1:] @ _LATE
    halved: Floats = result.reshape(-1, 1)
    halved[:, 0] += 0.5 * samples[_REACH : _REACH + 2 * len(halved) : 2]
    return halved
