"""Ness et al. (2009), section 3.2: 16 features a frame, a texture window, 64 numbers a clip."""

from functools import cache

import numpy as np

from earmark.engine.arrays import Floats
from earmark.engine.features.spectra import DECIBELS, SHORT, TINY, cosine_bank, frequencies, mel_power, moments

TEXTURE_FRAMES = 40
ROLLOFF_SHARE = 0.85
MFCCS = 13
_BLOCK = 16
_RANGE = 80 / DECIBELS  # librosa's floor below the loudest band


def frame_features(spectrum: Floats) -> Floats:
    """Centroid and roll-off in hertz, flux and 13 MFCCs, (frames, 16), from magnitudes that do not overlap."""
    features = np.zeros((len(spectrum), 3 + MFCCS), np.float32)
    sums = spectrum @ _sums_bank()
    features[:, 0] = sums[:, -1] / np.maximum(sums[:, -2], TINY)
    features[:, 1] = _rolloff(spectrum, sums[:, :-2], ROLLOFF_SHARE * sums[:, -2])

    # Flux is the distance between successive spectra of unit length, here from their inner product.
    norm = np.sqrt(np.vecdot(spectrum, spectrum))
    unit = (norm > TINY).astype(np.float32)
    overlap = np.vecdot(spectrum[1:], spectrum[:-1]) / np.maximum(norm[1:] * norm[:-1], TINY**2)
    features[1:, 2] = np.sqrt(np.maximum(unit[1:] + unit[:-1] - 2 * overlap, 0))

    logs = np.log(np.maximum(mel_power(spectrum), TINY))
    features[:, 3:] = np.maximum(logs, logs.max() - _RANGE, out=logs) @ (DECIBELS * cosine_bank(MFCCS))
    return features


@cache
def _sums_bank() -> Floats:
    """Columns that sum a spectrum below each block of bins; then over all bins; then weighted by frequency."""
    hertz = frequencies(SHORT)
    below = np.arange(len(hertz))[:, None] < np.arange(0, len(hertz) - 1, _BLOCK)
    return np.column_stack([below, np.ones_like(hertz), hertz])


def _rolloff(spectrum: Floats, below: Floats, goal: Floats) -> Floats:
    """Where each frame's running sum reaches its goal. Finding the block first saves most of the running sum."""
    frames = np.arange(len(spectrum))
    block = np.maximum((below < goal[:, None]).sum(axis=1) - 1, 0)
    running = spectrum[:, :-1].reshape(len(spectrum), -1, _BLOCK)[frames, block] @ np.tri(_BLOCK, dtype=np.float32).T
    return np.asarray(
        frequencies(SHORT)[_BLOCK * block + (running < (goal - below[frames, block])[:, None]).sum(axis=1)]
    )


def summarise(frames: Floats) -> Floats:
    """Equations 1 and 2, the running mean and deviation, then the mean and deviation of those over the clip."""
    width = min(TEXTURE_FRAMES, len(frames))
    series = np.array(frames.T, np.float64, order="C")
    centre = series.mean(axis=1, keepdims=True)
    series -= centre
    sums = np.zeros((2, len(series), len(frames) + 1))
    np.cumsum(series, axis=1, out=sums[0, :, 1:])
    np.cumsum(series**2, axis=1, out=sums[1, :, 1:])
    mean, square = (sums[:, :, width:] - sums[:, :, :-width]) / width
    return moments(np.vstack([mean + centre, np.sqrt(np.maximum(square - mean**2, 0))]).T).astype(np.float32)
