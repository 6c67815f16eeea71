"""A clip's pitch content, from the peaks of its spectrum: register, tuning, harmony and key.

Nothing here depends on which key the music is in, since no tag that people type does.
"""

import numpy as np

from earmark.engine.arrays import Floats
from earmark.engine.audio import RATE
from earmark.engine.features.spectra import LONG, Named, Spectra, moments, percentiles

_LOWEST_NOTE, _NOTES = 36, 72
# Krumhansl and Kessler's probe-tone ratings, from the tonic upward.
_MAJOR = (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88)
_MINOR = (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17)
# Semitones from a note to its first six harmonics.
_HARMONICS = (0, 12, 19, 24, 28, 31)


def describe_tonality(spectra: Spectra) -> Named:
    notes, tuning = _notes(spectra)
    chroma = _unit(notes.reshape(len(notes), -1, 12).sum(axis=1))
    profile = chroma.mean(axis=0)
    change = np.array([np.einsum("ij,ij->", chroma[lag:], chroma[:-lag]) / len(chroma[lag:]) for lag in (1, 4, 16)])
    major, minor = _key_strength(profile, _MAJOR), _key_strength(profile, _MINOR)
    return {
        "tuning": tuning,
        "key": np.array([major, minor, major - minor, max(major, minor), profile.std()], np.float32),
        # The Fourier magnitudes of a chroma vector measure its intervals whatever the transposition.
        "intervals": moments(np.abs(np.fft.rfft(chroma))),
        "scale": np.abs(np.fft.rfft(profile))[1:],
        "harmonic_change": np.concatenate([change, change - profile @ profile]),
        **_melody(_unit(notes)),
    }


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-6))


def _notes(spectra: Spectra) -> tuple[Floats, Floats]:
    """The strength of each semitone in each frame, and how closely peaks keep to one tuning in three registers."""
    level = spectra.log_long[:, :400]
    centre = level[:, 6:-2]
    is_peak = (
        (centre > level[:, 5:-3]) & (centre >= level[:, 7:-1]) & (2 * centre - level[:, 4:-4] - level[:, 8:] > 1.5)
    )
    frame, place = np.divmod(np.flatnonzero(is_peak), centre.shape[1])
    at = frame * spectra.log_long.shape[1] + place + 6
    left, top, right = (spectra.log_long.ravel()[at + offset] for offset in (-1, 0, 1))
    # A parabola through three bins places the peak well within a semitone, even in the bass.
    bins = place.astype(np.float32) + 6 + 0.5 * (left - right) / np.minimum(left - 2 * top + right, -1e-6)
    pitch = 69 + 12 * np.log2(bins * (RATE / LONG / 440))
    weight = np.exp(top)
    register = (pitch > 60).astype(np.intp) + (pitch > 84)
    angle = 2 * np.pi * pitch
    cosine, sine, total = (np.bincount(register, weight * part, 3) for part in (np.cos(angle), np.sin(angle), 1))
    offset = np.arctan2(sine.sum(), cosine.sum()) / (2 * np.pi)
    note = np.rint(pitch - offset).astype(np.intp).clip(_LOWEST_NOTE, _LOWEST_NOTE + _NOTES - 1) - _LOWEST_NOTE
    notes = np.bincount(frame * _NOTES + note, weight, len(level) * _NOTES).reshape(-1, _NOTES)
    tuning = [*(np.hypot(cosine, sine) / (total + 1e-6)), abs(offset), len(frame) / len(level)]
    return notes.astype(np.float32), np.array(tuning, np.float32)


def _key_strength(profile: Floats, template: tuple[float, ...]) -> float:
    """The best correlation of a pitch-class profile with the template over all twelve tonics."""
    keys = np.array(template)[np.arange(12) - np.arange(12)[:, None]] - np.mean(template)
    centred = profile - profile.mean()
    return float((keys @ centred).max() / (np.linalg.norm(keys[0]) * np.linalg.norm(centred) + 1e-6))


def _melody(notes: Floats) -> Named:
    """The strongest fundamental of each frame, by summing harmonics: its height, its salience and its steps."""
    sieve = sum(0.8**rank * np.eye(_NOTES, 54, -step, dtype=np.float32) for rank, step in enumerate(_HARMONICS))
    salience = notes @ sieve
    pitch = salience.argmax(axis=1)
    steps = np.bincount(np.digitize(np.abs(np.diff(pitch)), (1, 2, 3, 6, 12, 13)), minlength=7) / len(pitch)
    series = np.column_stack([pitch.astype(np.float32), salience.max(axis=1), notes.sum(axis=1)])
    return {
        "register": notes.mean(axis=0).reshape(-1, 6).sum(axis=1),
        "melody": percentiles(series, (0.1, 0.5, 0.9)).ravel(),
        "melody_steps": steps.astype(np.float32),
    }
