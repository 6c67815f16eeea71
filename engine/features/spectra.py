"""The two spectrograms from which every feature is computed, each made at most once for a clip.

Arrays are float32 and run (frames, bins). Frames are not centred: the first starts at the first sample.
"""

from functools import cache, cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from earmark.engine.arrays import Floats, batches
from earmark.engine.audio import RATE, Samples

SHORT = 512
"""The window for timbre and rhythm, 23 ms, as in Marsyas."""
LONG = 2048
"""The window for pitch, 93 ms."""
SHORT_FRAME_RATE = RATE / (SHORT // 2)
MEL_BANDS = 40
TINY = np.float32(1e-10)
DECIBELS = np.float32(10 / np.log(10))
"""Times the natural logarithm of a power, which numpy computes faster than the decimal one."""

Named = dict[str, Floats]
"""Groups of descriptors by name."""


def magnitudes(samples: Samples, *, window: int, hop: int, bins: int | None = None) -> Floats:
    """The magnitude of the short-time Fourier transform under a periodic Hann window, in its first `bins`."""
    frames = sliding_window_view(samples, window)[::hop]
    taper = np.hanning(window + 1)[:-1].astype(np.float32)
    result = np.empty((len(frames), bins or window // 2 + 1), np.float32)
    # Batches that fit the processor's cache are twice as fast as one transform of the whole clip.
    for rows in batches(len(frames), 32_768 // window):
        np.abs(scipy.fft.rfft(frames[rows] * taper, overwrite_x=True)[:, :bins], out=result[rows])
    return result


def frequencies(window: int) -> Floats:
    """The frequency of each bin in hertz."""
    return np.fft.rfftfreq(window, 1 / RATE).astype(np.float32)


@cache
def mel_bank() -> Floats:
    """librosa's mel filters for the short window, (bins, bands)."""
    # Only `filters.mel` is used: most of librosa compiles code with numba on first use, which takes over ten seconds.
    from librosa.filters import mel

    return np.ascontiguousarray(mel(sr=RATE, n_fft=SHORT, n_mels=MEL_BANDS).T, dtype=np.float32)


def mel_power(spectrum: Floats) -> Floats:
    """Mel bands from short magnitudes."""
    power = np.empty((len(spectrum), MEL_BANDS), np.float32)
    for rows in batches(len(spectrum), 96):
        np.matmul(np.square(spectrum[rows]), mel_bank(), out=power[rows])
    return power


@cache
def cosine_bank(count: int) -> Floats:
    """The first `count` vectors of the orthonormal DCT that turns log mel bands into MFCCs, (bands, count)."""
    return np.ascontiguousarray(scipy.fft.dct(np.eye(MEL_BANDS, dtype=np.float32), norm="ortho")[:, :count])


def band_means(axis: Floats, edges: tuple[float, ...]) -> Floats:
    """A matrix that averages the points of `axis` between each pair of edges, (points, bands)."""
    inside = (axis[:, None] >= np.array(edges[:-1])) & (axis[:, None] < np.array(edges[1:]))
    return np.asarray(inside / np.maximum(inside.sum(axis=0), 1), dtype=np.float32)


def moments(series: Floats) -> Floats:
    """The mean, then the standard deviation, of each column."""
    rows = np.ascontiguousarray(series.T)
    return np.concatenate([rows.mean(axis=1), rows.std(axis=1)])


def percentiles(series: Floats, shares: tuple[float, ...]) -> Floats:
    """Order statistics of each column, (shares, columns)."""
    ordered = np.array(series.T, order="C")
    ordered.sort(axis=1)
    return ordered[:, [round(share * (len(series) - 1)) for share in shares]].T


class Spectra:
    """One clip's spectrograms, scaled as if it were played at a standard level."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.level = np.float32(np.sqrt(np.dot(samples, samples) / len(samples)) + 1e-6)

    @cached_property
    def raw(self) -> Floats:
        """Short magnitudes at the clip's own level, overlapping by half. Every second frame is one of Ness's."""
        return magnitudes(self.samples, window=SHORT, hop=SHORT // 2)

    @cached_property
    def mel(self) -> Floats:
        """Mel band power."""
        power = mel_power(self.raw)
        power /= self.level**2
        return power

    @cached_property
    def log_mel(self) -> Floats:
        """Mel bands in decibels, with a floor that hides what lossy codecs change."""
        return np.asarray(DECIBELS * np.log(self.mel + np.float32(1e-4)))

    @cached_property
    def log_long(self) -> Floats:
        """Logarithms of long magnitudes, overlapping by half, up to 8 kHz: above that, codecs differ too much."""
        spectrum = magnitudes(self.samples, window=LONG, hop=LONG // 2, bins=744)
        spectrum /= self.level
        spectrum += 0.03
        return np.log(spectrum, out=spectrum)
