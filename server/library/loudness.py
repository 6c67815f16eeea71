"""Level matching, by ITU-R BS.1770's gated loudness. The K-weighting is applied to spectra of 100 ms."""

import numpy as np

from earmark.engine.audio import Samples

TARGET_LUFS = -18.0
MOST_GAIN_DB = 45.0
KNEE, CEILING = 0.7, 0.9  # peaks are rounded off between these, leaving room for the encoder's overshoot
HIGHEST_PEAK = 2.0  # a clip that would need more rounding off than this stays quieter

# The standard's shelf and high-pass, as (numerator, denominator) at 48 kHz.
_K_WEIGHTING = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1.0, -1.69065929318241, 0.73248077421585)),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)


def loudness(channels: Samples, rate: int) -> float:
    """In LUFS, of an array (channels, samples) that lasts at least 0.4 s."""
    step = rate // 10
    steps = channels[:, : channels.shape[1] // step * step].reshape(len(channels), -1, step)
    turn = np.exp(2j * np.pi * np.fft.rfftfreq(step, 1 / rate) / 48_000)
    response = np.prod([np.polyval(above, turn) / np.polyval(below, turn) for above, below in _K_WEIGHTING], axis=0)
    weights = (2 * np.abs(response) ** 2 / step**2).astype(np.float32)
    powers = (np.abs(np.fft.rfft(steps)) ** 2 @ weights).sum(axis=0)
    blocks = np.convolve(powers, np.full(4, 0.25), "valid") + 1e-15
    return float(10 * np.log10(blocks[blocks >= blocks.mean() / 10].mean()) - 0.691)


def matched(channels: Samples, rate: int) -> Samples:
    centred = channels - channels.mean(axis=1, keepdims=True)
    gain = 10 ** (min(TARGET_LUFS - loudness(centred, rate), MOST_GAIN_DB) / 20)
    # A few clicks must not keep the whole clip quiet, so the very highest samples are left to the rounding.
    peak = float(np.quantile(np.abs(centred[:, ::16]), 0.9995))
    level: Samples = centred * np.float32(min(gain, HIGHEST_PEAK / max(peak, 1e-9)))
    high = np.abs(level) > KNEE
    room = CEILING - KNEE
    level[high] = np.sign(level[high]) * (KNEE + room * np.tanh((np.abs(level[high]) - KNEE) / room))
    return level
