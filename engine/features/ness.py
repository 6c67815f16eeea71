"""Ness et al. (2009), section 3.2: 16 features a frame, a texture window, 64 numbers a clip."""

import numpy as np

from earmark.engine.arrays import Floats
from earmark.engine.features.spectra import SHORT, TINY, cosine_bank, frequencies, mel_bank, moments

TEXTURE_FRAMES = 40
ROLLOFF_SHARE = 0.85
MFCCS = 13


def frame_features(spectrum: Floats) -> Floats:
    """Centroid and roll-off in hertz, flux and 13 MFCCs, (frames, 16), from magnitudes that do not overlap."""
    hertz = frequencies(SHORT)
    total = spectrum @ np.ones_like(hertz)
    power = np.square(spectrum)
    norm = np.sqrt(power @ np.ones_like(hertz))
    # Flux is the distance between successive spectra of unit length, here from their inner product.
    unit = (norm > TINY).astype(np.float32)
    overlap = np.einsum("ij,ij->i", spectrum[1:], spectrum[:-1]) / np.maximum(norm[1:] * norm[:-1], TINY**2)
    flux = np.sqrt(np.maximum(unit[1:] + unit[:-1] - 2 * overlap, 0))
    decibels = 10 * np.log10(np.maximum(power @ mel_bank(), TINY))
    np.maximum(decibels, decibels.max() - 80, out=decibels)
    return np.column_stack(
        [
            spectrum @ hertz / np.maximum(total, TINY),
            hertz[rolloff_bins(spectrum, ROLLOFF_SHARE * total)],
            np.concatenate([np.zeros(1, np.float32), flux]),
            decibels @ cosine_bank(MFCCS),
        ]
    )


def rolloff_bins(spectrum: Floats, goal: Floats) -> np.ndarray:
    """The first bin at which each frame's running sum reaches its goal.

    Finding the block of 16 bins first, by a matrix product, saves a running sum over the whole spectrogram.
    """
    bins, frames = spectrum.shape[1], np.arange(len(spectrum))
    before = spectrum @ (np.arange(bins)[:, None] < np.arange(0, bins - 1, 16)).astype(np.float32)
    block = np.maximum((before < goal[:, None]).sum(axis=1) - 1, 0)
    running = spectrum[:, :-1].reshape(len(spectrum), -1, 16)[frames, block].cumsum(axis=1)
    return np.asarray(16 * block + (running < (goal - before[frames, block])[:, None]).sum(axis=1))


def summarise(frames: Floats) -> Floats:
    """Equations 1 and 2, the running mean and deviation, then the mean and deviation of those over the clip."""
    width = min(TEXTURE_FRAMES, len(frames))
    centre = frames.mean(axis=0, dtype=np.float64)
    centred = frames - centre
    sums = np.zeros((len(frames) + 1, 2 * frames.shape[1]))
    np.cumsum(np.hstack([centred, centred**2]), axis=0, out=sums[1:])
    mean, square = np.hsplit((sums[width:] - sums[:-width]) / width, 2)
    texture = np.hstack([mean + centre, np.sqrt(np.maximum(square - mean**2, 0))])
    return moments(texture).astype(np.float32)
