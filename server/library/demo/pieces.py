"""The demo's pieces: what is true of each, and its sound. A piece always comes out the same."""

import wave
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from earmark.engine.audio import Samples
from earmark.server.library.demo.instruments import RATE, drum, note
from earmark.server.library.demo.score import BAR, compose
from earmark.server.library.demo.styles import STYLES, Style

SECONDS = 15  # all alike, so that a clip's size says nothing
FAST, SLOW = 110, 90  # beats a minute
MIX = {"lead": (1.0, 0.42), "backing": (0.5, 0.62), "bass": (1.0, 0.5), "drums": (1.0, 0.5)}  # level, place from left
# A piece that lacks one of these clearly lacks it, which gives verification its known-false answers.
PLAIN_TAGS = ("drums", "fast", "slow", "flute", "violin", "electric guitar", "trumpet")


class Piece(NamedTuple):
    number: int
    style: Style
    title: str
    tagged: bool

    @property
    def name(self) -> str:
        return f"demo-{self.number:02}"

    @property
    def file(self) -> str:
        return f"{self.name}.wav"

    @property
    def artist(self) -> str:
        return self.style.artist

    def answers(self) -> dict[str, str]:
        style = self.style
        further = {"drums": bool(style.drums), "fast": style.tempo > FAST, "slow": style.tempo < SLOW}
        true = [*style.tags, *(tag for tag, fits in further.items() if fits)]
        return dict.fromkeys(PLAIN_TAGS, "no") | dict.fromkeys(true, "yes")


PIECES = [
    Piece(3 * band + place + 1, style, title, tagged=place <= band % 2)
    for band, style in enumerate(STYLES)
    for place, title in enumerate(style.titles)
]


def perform(piece: Piece) -> Samples:
    """Stereo samples of shape (2, n)."""
    style, random = piece.style, Random(piece.number)
    sixteenth = 15 / (style.tempo * random.uniform(0.94, 1.06))
    mix = np.zeros((2, SECONDS * RATE), np.float32)
    for played in compose(style, round(SECONDS / (BAR * sixteenth)), random):
        step = played.step + (0.6 if style.swing and played.step % 4 == 2 else 0)
        start = round((step * sixteenth + random.uniform(0, 0.012)) * RATE)
        sound = (
            drum(played.instrument)
            if played.part == "drums"
            else note(played.instrument, played.pitch, played.length * sixteenth)
        )
        level, place = MIX[played.part]
        sound = sound[: max(0, mix.shape[1] - start)] * (level * random.uniform(0.8, 1))
        mix[:, start : start + len(sound)] += np.outer(np.array([1 - place, place], np.float32), sound)
    mix += style.room * _reverberation(mix.mean(axis=0), 0.6 + 3 * style.room)
    mix[:, -RATE // 2 :] *= np.linspace(1, 0, RATE // 2)
    return np.asarray(0.9 * mix / np.abs(mix).max())


def write_piece(order: tuple[Piece, Path]) -> None:
    piece, folder = order
    with wave.open(str(folder / piece.file), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes((perform(piece).T * 32767).astype("<i2").tobytes())


def _reverberation(dry: Samples, seconds: float) -> Samples:
    """A room's answer is noise that falls by 60 dB in `seconds`, and differs between the ears."""
    length, size = round(seconds * RATE), 600_000  # room for the tail, and quick to transform
    answer = np.random.default_rng(1).standard_normal((2, length), np.float32) * np.logspace(
        0, -3, length, dtype=np.float32
    )
    answer /= np.linalg.norm(answer[0])
    return np.asarray(np.fft.irfft(np.fft.rfft(dry, size) * np.fft.rfft(answer, size), size)[:, : len(dry)])
