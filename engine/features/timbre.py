"""What a clip sounds like: the spectrum's shape, how peaked it is, and how both move."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from earmark.engine.arrays import Floats
from earmark.engine.features.spectra import (
    LONG,
    MEL_BANDS,
    TINY,
    Named,
    Spectra,
    band_means,
    cosine_bank,
    frequencies,
    moments,
    percentiles,
)

_OCTAVES = (30, 200, 400, 800, 1600, 3200, 5600, 8000)


def describe_timbre(spectra: Spectra) -> Named:
    cepstra = spectra.log_mel @ cosine_bank(20)
    bands = spectra.log_mel @ band_means(
        np.arange(MEL_BANDS, dtype=np.float32), (0, 1, 2, 4, 7, 11, 16, 22, 28, 34, 40)
    )
    low, middle, high = percentiles(bands, (0.1, 0.5, 0.95))
    return {
        "level": np.log(spectra.level)[None],
        "mfcc": moments(cepstra),
        "mfcc_change": np.abs(cepstra[4:] - cepstra[:-4]).mean(axis=0),
        "band_level": np.concatenate([middle, high]),
        "band_range": np.concatenate([middle - low, high - middle]),
        "band_correlation": _correlations(bands[:, [0, 2, 4, 5, 6, 7, 9]]),
        "change_correlation": _correlations((bands[4:] - bands[:-4])[:, [0, 2, 4, 5, 6, 7, 9]]),
        "shape": _shape(spectra),
        "contrast": _contrast(spectra),
        **_partials(spectra),
    }


def _correlations(series: Floats) -> Floats:
    centred = series - series.mean(axis=0)
    covariance = centred.T @ centred / len(series)
    deviation = np.sqrt(covariance.diagonal()) + 1e-3
    return np.asarray((covariance / np.outer(deviation, deviation))[np.triu_indices(len(covariance), 1)])


def _shape(spectra: Spectra) -> Floats:
    """Loudness, centroid, spread, flatness, entropy and crest of each frame: their percentiles and their change."""
    amplitude = np.sqrt(spectra.mel[::2]) + TINY
    total = amplitude.sum(axis=1)
    share = amplitude / total[:, None]
    log_share = np.log(share)
    position = np.linspace(0, 1, MEL_BANDS, dtype=np.float32)
    centroid = share @ position
    series = np.column_stack(
        [
            np.log(total + 0.01),
            centroid,
            np.sqrt(np.maximum(share @ position**2 - centroid**2, 0)),
            log_share.mean(axis=1),
            np.einsum("ij,ij->i", share, log_share),
        ]
    ).astype(np.float32, copy=False)
    change = np.abs(np.diff(series, axis=0)).mean(axis=0)
    return np.concatenate([percentiles(series, (0.1, 0.5, 0.9)).ravel(), series.std(axis=0), change])


def _contrast(spectra: Spectra) -> Floats:
    """Peak against valley, and peak against middle, in each octave (Jiang et al. 2002)."""
    columns = []
    for low, high in pairwise(np.searchsorted(frequencies(LONG), _OCTAVES)):
        ordered = np.sort(spectra.log_long[::2, low:high], axis=1)
        few = max(1, (high - low) // 12)
        peak = ordered[:, -few:].mean(axis=1)
        columns += [peak - ordered[:, : 2 * few].mean(axis=1), peak - ordered[:, (high - low) // 2]]
    return moments(np.column_stack(columns))


def _partials(spectra: Spectra) -> Named:
    """How long partials last, and how much they glide: a piano's stand still, a voice's or a violin's move."""
    level = spectra.log_long
    fine = level[:, 3:-3] - level[:, :-6]
    fine += level[:, 3:-3]
    fine -= level[:, 6:]
    np.maximum(fine, 0, out=fine)
    octaves = [fine[:, low:high] for low, high in pairwise(np.searchsorted(frequencies(LONG)[3:], _OCTAVES))]
    widths = np.array([octave.shape[1] for octave in octaves], np.float32)

    def by_octave(product: Callable[[Floats], Floats]) -> Floats:
        return np.column_stack([product(octave) for octave in octaves]) / widths

    mean = by_octave(lambda bins: bins @ np.ones(bins.shape[1], np.float32))
    deviation = np.sqrt(np.maximum(by_octave(lambda bins: np.vecdot(bins, bins)) - mean**2, 0)) + 0.02

    def likeness(lag: int) -> Floats:
        product = by_octave(lambda bins: np.vecdot(bins[lag:], bins[:-lag]))
        return np.asarray((product - mean[lag:] * mean[:-lag]) / (deviation[lag:] * deviation[:-lag]))

    steady = {lag: likeness(lag) for lag in (1, 3, 8)}
    # A frame that is more like the last one moved up a bin than moved down, or the reverse, is gliding.
    drift = by_octave(lambda bins: np.vecdot(bins[1:, 1:], bins[:-1, :-1]) - np.vecdot(bins[1:, :-1], bins[:-1, 1:]))
    glide = np.abs(drift) / (deviation[1:] * deviation[:-1])
    return {
        "partial_strength": moments(deviation),
        "partial_life": np.concatenate([moments(steady[1]), steady[3].mean(axis=0), steady[8].mean(axis=0)]),
        "partial_glide": percentiles(glide, (0.5, 0.8, 0.95)).ravel(),
    }
