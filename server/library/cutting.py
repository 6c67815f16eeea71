"""Where to cut a track's clips: evenly spread, and moved away from silence.

The usual track costs one seek and one clip's worth of decoding for each clip. Only a track that is silent at such a
place, or shorter than its header claims, is read from end to end.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.audio import RATE, AudioError, Samples, decode
from earmark.server.library import limits

STEP = RATE // 10  # levels are measured over tenths of a second
SILENCE_DB = -70.0
QUIET_DB = 35.0  # this far below the loud parts counts as silence too
SOUNDING_SHARE = 0.9
SCAN_SECONDS = 300
TOO_LONG = f"longer than {limits.TRACK_SECONDS // 3600} hours"


class Excerpt(NamedTuple):
    start: float
    samples: Samples


def cut(path: Path, claimed: float, seconds: float, most: int) -> list[Excerpt]:
    """Up to `most` clips that do not overlap. `claimed` is the length in the file's header."""
    if claimed > seconds + 1 and (spread := _spread(path, claimed, seconds, most)):
        return spread
    parts = _parts(path)
    first = next(parts)
    if len(first) <= (seconds + 1) * RATE:
        return [usable(path, Excerpt(0.0, first[: round(seconds * RATE)]))]
    levels = np.concatenate([_levels(first), *map(_levels, parts)])
    excerpts = []
    for step in _best_starts(path, levels, round(seconds * 10), most):
        inside = first[step * STEP :][: round(seconds * RATE)]
        whole = len(inside) == round(seconds * RATE)
        excerpts.append(Excerpt(step / 10, inside if whole else decode(path, start=step / 10, seconds=seconds)))
    return [usable(path, excerpt) for excerpt in excerpts]


def usable(path: Path, excerpt: Excerpt) -> Excerpt:
    if len(excerpt.samples) < limits.SHORTEST_SECONDS * RATE:
        raise AudioError(path, f"shorter than {limits.SHORTEST_SECONDS} s")
    if _levels(excerpt.samples)[1:-1].max() < SILENCE_DB:  # resampling a constant offset rings at both ends
        raise AudioError(path, "silent")
    return excerpt


def _spread(path: Path, length: float, seconds: float, most: int) -> list[Excerpt]:
    """A clip from the middle of each equal part of the track, or none if any of them will not do."""
    count = min(most, int(length // seconds))
    excerpts = []
    for part in range(count):
        start = round((part + 0.5) * length / count - seconds / 2, 1)
        try:
            samples = decode(path, start=start, seconds=seconds)
        except AudioError:
            return []
        if len(samples) < round(seconds * RATE) or _sounding(_levels(samples)).mean() < SOUNDING_SHARE:
            return []
        excerpts.append(Excerpt(start, samples))
    return excerpts


def _parts(path: Path) -> Iterator[Samples]:
    """The whole track, a few minutes at a time."""
    for start in range(0, limits.TRACK_SECONDS + 1, SCAN_SECONDS):
        try:
            samples = decode(path, start=start, seconds=SCAN_SECONDS)
        except AudioError:
            if start:
                return
            raise
        yield samples
        if len(samples) < SCAN_SECONDS * RATE:
            return
    raise AudioError(path, TOO_LONG)


def _levels(samples: Samples) -> NDArray[np.float32]:
    """Decibels below full scale for each step. The variance leaves out a constant offset, which nobody hears."""
    steps = samples[: len(samples) // STEP * STEP].reshape(-1, STEP)
    return np.asarray(10 * np.log10(steps.var(axis=1) + 1e-12), np.float32)


def _sounding(levels: NDArray[np.float32]) -> NDArray[np.bool_]:
    return levels > max(SILENCE_DB, float(np.percentile(levels, 98)) - QUIET_DB)


def _best_starts(path: Path, levels: NDArray[np.float32], width: int, most: int) -> list[int]:
    """The windows with the most sound; of equal ones, those nearest to an even spread over the sounding span."""
    sounding = _sounding(levels)
    if not sounding.any():
        raise AudioError(path, "silent")
    totals = np.concatenate([[0], np.cumsum(sounding)])
    shares = (totals[width:] - totals[:-width]) / width
    first, last = np.flatnonzero(sounding)[[0, -1]]
    count = max(1, min(most, (last + 1 - first) // width))
    starts: list[int] = []
    for part in range(count):
        aim = first + (part + 0.5) * (last + 1 - first) / count - width / 2
        best = int(np.argmax(shares - 0.05 * np.abs(np.arange(len(shares)) - aim) / len(shares)))
        if starts and shares[best] < 0.5:
            break
        starts.append(best)
        shares[max(0, best - width + 1) : best + width] = -1
    return sorted(starts)
