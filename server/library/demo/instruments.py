"""Synthesised notes. Struck and plucked ones are sums of decaying partials; held ones read a table of one cycle."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from earmark.engine.audio import Samples

RATE = 32_000
_HIGHEST = 0.45 * RATE
_N = np.arange(1.0, 41)  # the numbers of the harmonics
_NOISE = np.random.default_rng(0).standard_normal(RATE).astype(np.float32)


@lru_cache(maxsize=512)
def note(instrument: str, pitch: int, seconds: float) -> Samples:
    """A MIDI pitch held for `seconds`, and its release. All instruments come out about equally loud."""
    voice, release = _VOICES[instrument]
    time = _times(seconds + release)
    sound = voice(440 * 2 ** ((pitch - 69) / 12), time) * np.clip((seconds + release - time) / release, 0, 1) ** 2
    return np.asarray(0.1 * sound / sound[: RATE // 2].std(), np.float32)


@lru_cache
def drum(name: str) -> Samples:
    pitch, drop, decay, tone, hiss, brightness = _DRUMS[name]
    time = _times(6 / decay)
    skin = np.sin(2 * np.pi * pitch * (time + drop * (1 - np.exp(-35 * time)) / 35))
    noise = np.diff(np.resize(_NOISE, len(time) + brightness), brightness) / 2**brightness
    return np.asarray((tone * skin + hiss * noise) * np.exp(-decay * time), np.float32)


def _times(seconds: float) -> Samples:
    return np.asarray(np.arange(round(seconds * RATE), dtype=np.float32) / RATE)


def _struck(
    hertz: float, time: Samples, *, ratios: ArrayLike, levels: ArrayLike, decays: ArrayLike, knock: float = 0
) -> Samples:
    ratio, level, decay = np.broadcast_arrays(*(np.asarray(x, np.float32) for x in (ratios, levels, decays)))
    sound = knock * np.resize(_NOISE, len(time)) * np.exp(-150 * time)
    higher_dies_sooner = (hertz / 260) ** 0.5
    for index in np.flatnonzero(ratio * hertz < _HIGHEST):
        rate = float(decay[index]) * higher_dies_sooner
        audible = time[: round(7 / rate * RATE)]
        wave = np.sin(np.float32(2 * np.pi * hertz * ratio[index]) * audible)
        sound[: len(audible)] += level[index] * wave * np.exp(-rate * audible)
    return np.asarray(sound * np.minimum(time / 0.003, 1))


def _held(
    hertz: float,
    time: Samples,
    *,
    levels: Callable[[np.ndarray], np.ndarray],
    attack: float,
    vibrato: float = 0,
    cents: tuple[float, ...] = (0,),
    breath: float = 0,
) -> Samples:
    """`levels` gives each harmonic's level from its frequency. Several `cents` make an ensemble."""
    cycle = np.fft.irfft(np.r_[0, -1j * levels(_N * hertz) * (_N * hertz < _HIGHEST)], 4096).astype(np.float32)
    cycle /= cycle.std()
    sound = breath * np.resize(_NOISE, len(time))
    for player, offset in enumerate(cents):
        rate = 2 * np.pi * (5.2 + 0.4 * player)
        wobble = vibrato / rate * np.sin(np.float32(rate) * time) * np.minimum(time / 0.4, 1)
        sound += cycle[((time + wobble) * (4096 * hertz * 2 ** (offset / 1200))).astype(np.intp) & 4095]
    return np.asarray(sound * np.minimum(time / attack, 1))


def _distorted(hertz: float, time: Samples, *, fifth: bool) -> Samples:
    strings = sum(_PLUCK(hertz * ratio, time) for ratio in ((1, 1.498, 2.003) if fifth else (1,)))
    return np.asarray(np.convolve(np.tanh(14 * strings), np.hanning(8), "same"))  # the window is the loudspeaker


def _peak(hertz: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.asarray(1 / (1 + ((hertz - centre) / width) ** 2))


def _bowed(hertz: np.ndarray) -> np.ndarray:
    return np.asarray((0.3 + _peak(hertz, 480, 200) + 1.2 * _peak(hertz, 2500, 900)) * _peak(hertz, 0, 4500) / _N)


def _only(*levels: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda _: np.pad(levels, (0, len(_N) - len(levels)))


_FEW = _N[:14]
_PLUCK = partial(_struck, ratios=_FEW, levels=np.sin(_FEW * 0.55) / _FEW**1.2, decays=2 + 0.7 * _FEW, knock=0.05)
_STIFF = _FEW * np.sqrt(1 + 0.0004 * _FEW**2)
_HAMMER = np.abs(np.sin(_FEW * np.pi / 8)) / _FEW**1.7

# Each voice, and its release in seconds.
_VOICES: dict[str, tuple[Callable[[float, Samples], Samples], float]] = {
    # A second, slightly mistuned string gives the piano its beat and its long aftersound.
    "piano": (
        partial(
            _struck,
            ratios=np.r_[_STIFF, 1.0012 * _STIFF[:4]],
            levels=np.r_[_HAMMER, 0.4 * _HAMMER[:4]],
            decays=np.r_[2 + 0.5 * _FEW, 0.7 * _FEW[:4]],
            knock=0.01,
        ),
        0.35,
    ),
    "keys": (partial(_struck, ratios=(1, 2, 3, 7.1), levels=(1, 0.35, 0.1, 0.08), decays=(1, 2, 4, 14)), 0.2),
    "guitar": (_PLUCK, 0.25),
    "harp": (partial(_struck, ratios=_FEW, levels=np.sin(_FEW * 1.3) / _FEW**2, decays=1.2 + _FEW), 1.2),
    "bass": (partial(_struck, ratios=_N[:6], levels=1 / _N[:6] ** 1.3, decays=3 * _N[:6]), 0.05),
    "synth": (partial(_struck, ratios=_N[:24], levels=1 / _N[:24], decays=1 + 1.2 * _N[:24]), 0.06),
    "marimba": (partial(_struck, ratios=(1, 3.93, 9.2), levels=(1, 0.4, 0.1), decays=(6, 20, 50), knock=0.05), 0.3),
    "bells": (
        partial(_struck, ratios=(1, 2, 2.76, 5.4, 8.93), levels=(1, 0.3, 0.5, 0.25, 0.1), decays=(0.7, 1, 1.4, 2.5, 4)),
        2,
    ),
    "overdrive": (partial(_distorted, fifth=False), 0.04),
    "power": (partial(_distorted, fifth=True), 0.03),
    "violin": (partial(_held, levels=_bowed, attack=0.12, vibrato=0.009, breath=0.02), 0.2),
    "strings": (partial(_held, levels=_bowed, attack=0.5, vibrato=0.004, cents=(-7, 0, 6)), 0.6),
    "flute": (partial(_held, levels=_only(1, 0.3, 0.12, 0.03), attack=0.07, vibrato=0.005, breath=0.03), 0.1),
    "trumpet": (partial(_held, levels=lambda hertz: _peak(hertz, 1200, 900), attack=0.04, vibrato=0.004), 0.05),
    "organ": (
        partial(_held, levels=_only(1, 0.8, 0.3, 0.6, 0, 0.3, 0, 0.35, 0, 0, 0, 0.15), attack=0.04, cents=(0, 3)),
        0.1,
    ),
    "pad": (partial(_held, levels=lambda hertz: _peak(hertz, 0, 700) / _N, attack=1.2, cents=(-11, 0, 10)), 1.2),
}

# Pitch in hertz, how far it drops, decay a second, levels of skin and of noise, and how often the noise is differenced.
_DRUMS = {
    "kick": (50, 2.2, 14, 0.7, 0.005, 0),
    "snare": (185, 0.4, 22, 0.22, 0.2, 0),
    "hat": (0, 0, 60, 0, 0.13, 2),
    "ride": (3150, 0, 7, 0.008, 0.07, 3),
    "conga": (190, 0.25, 16, 0.3, 0.01, 0),
    "bongo": (390, 0.2, 30, 0.25, 0.02, 0),
}
