"""How a clip moves in time: onsets, the rates at which each band fluctuates, and the pulse."""

import numpy as np
import scipy.fft

from earmark.engine.arrays import Floats
from earmark.engine.features.spectra import MEL_BANDS, SHORT_FRAME_RATE, Named, Spectra, band_means, percentiles

_BANDS = (0, 2, 6, 13, 21, 30, 40)
_RATES = (0.1, 0.6, 1.2, 2.4, 4.5, 8, 14, 24, 44)
_LONGEST_LAG = round(4 * SHORT_FRAME_RATE)


def describe_rhythm(spectra: Spectra) -> Named:
    bands = band_means(np.arange(MEL_BANDS, dtype=np.float32), _BANDS)
    level = spectra.log_mel
    # Averaging three frames keeps the beating of close partials from counting as onsets.
    smooth = (level[2:] + level[1:-1] + level[:-2]) / 3
    step = smooth[2:] - smooth[:-2]
    rise, fall = np.maximum(step, 0) @ bands, np.maximum(-step, 0) @ bands
    rises, falls = percentiles(rise, (0.5, 0.9, 0.99)), percentiles(fall, (0.9, 0.99))
    onsets = np.column_stack([rise, rise.mean(axis=1)])
    return {
        "onset_strength": rises.ravel(),
        "onset_asymmetry": np.log((rises[1:] + 0.01) / (falls + 0.01)).ravel(),
        **_fluctuation(np.sqrt(np.sqrt(spectra.mel + np.float32(1e-4))), bands),
        **_pulse(onsets),
    }


def _fluctuation(loudness: Floats, bands: Floats) -> Named:
    """The modulation spectrum: for each band, the depth of its fluctuation at each rate, from 0.1 to 43 Hz."""
    mean = loudness.mean(axis=0)
    size = scipy.fft.next_fast_len(max(len(loudness), 512), real=True)
    power = np.square(np.abs(scipy.fft.rfft((loudness / mean - 1).T, size))) / len(loudness)
    rates = band_means(np.fft.rfftfreq(size, 1 / SHORT_FRAME_RATE).astype(np.float32), _RATES)
    depth = np.log(bands.T @ power @ rates + 1e-5)
    return {"fluctuation": depth.ravel(), "fluctuation_shape": (depth - depth.mean(axis=1, keepdims=True)).ravel()}


def _pulse(onsets: Floats) -> Named:
    """From the autocorrelation of onsets: how clear the pulse is in each band, its tempo, and its strong periods."""
    centred = (onsets - onsets.mean(axis=0)).T
    size = scipy.fft.next_fast_len(len(onsets) + _LONGEST_LAG, real=True)
    lagged = scipy.fft.irfft(np.square(np.abs(scipy.fft.rfft(centred, size))), size)[:, :_LONGEST_LAG]
    lagged /= lagged[:, :1] + 1e-3
    seconds = np.arange(_LONGEST_LAG) / SHORT_FRAME_RATE
    beats = lagged[:, seconds > 0.2]
    # Listeners tap near 120 beats a minute, so periods count less the more octaves they lie from that.
    preference = np.exp(-0.5 * np.log2(np.maximum(seconds, 1e-3) / 0.5) ** 2)
    period = max(seconds[np.argmax(lagged[-1] * preference)], 0.2)
    edges = np.searchsorted(seconds, np.geomspace(0.1, 3.2, 11))
    whole = onsets[:, -1]
    peaks = (whole[1:-1] > whole[:-2]) & (whole[1:-1] >= whole[2:])
    density = [np.mean(peaks & (whole[1:-1] > height)) * SHORT_FRAME_RATE for height in (1.5, 3, 6)]
    return {
        "pulse_clarity": np.concatenate([beats.max(axis=1), beats.std(axis=1)]),
        "pulse_periods": np.maximum.reduceat(lagged[-1, : edges[-1]], edges[:-1]),
        "tempo": np.array([60 / period], np.float32),
        "onset_rate": np.array(density, np.float32),
    }
