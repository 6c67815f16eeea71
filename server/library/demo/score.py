"""Composing: a chord progression, and over it a melody that repeats its rhythm and lands on the chords' notes."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from earmark.server.library.demo.styles import KITS, Style

MAJOR, MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
# Each chord is the step of the scale that it stands on.
PROGRESSIONS = {
    False: ((0, 4, 5, 3), (0, 3, 4, 0), (0, 5, 1, 4), (0, 3, 1, 4)),
    True: ((0, 5, 2, 6), (0, 3, 4, 0), (0, 6, 5, 4), (0, 5, 3, 4)),
}
# Half a bar each, from calm to busy.
RHYTHMS = ("x-------", "x-----x-", "x---x---", "x---x-x-", "x-x-x---", "x-x-x-x-", "x-xxx-x-", "xxx-x-xx")
CHORD_STEPS = (0, 2, 4, 7, 9, 11)
BAR = 16


class Note(NamedTuple):
    part: str  # lead, backing, bass or drums
    instrument: str
    step: int  # sixteenth notes from the start
    length: int
    pitch: int = 0


def compose(style: Style, bars: int, random: Random) -> Iterator[Note]:
    scale, key = MINOR if style.minor else MAJOR, random.randrange(45, 53)
    progression = random.choice(PROGRESSIONS[style.minor])
    roots = [(progression[bar % 4] + 2) % 7 - 2 for bar in range(bars - 1)] + [0]

    def pitch(step: int) -> int:
        return key + 12 * (step // 7) + scale[step % 7]

    for bar, root in enumerate(roots):
        for at, length, sign in _notes(style.chords, bar):
            for step in (0, 4, 7, 9) if sign == "x" else (CHORD_STEPS[int(sign)],):
                yield Note("backing", style.backing, at, length, pitch(root + step))
        for at, length, sign in _notes(style.bass, bar):
            yield Note("bass", "bass", at, length, pitch(root + int(sign)) - 12)
        for drum, pattern in KITS.get(style.drums, {}).items():
            yield from (Note("drums", drum, at, length) for at, length, _ in _notes(pattern, bar))
    for at, length, step in _melody(style.busy, roots, random):
        yield Note("lead", style.lead, at, length, pitch(step + 14))


def _melody(busy: float, roots: list[int], random: Random) -> Iterator[tuple[int, int, int]]:
    def half() -> str:
        return RHYTHMS[min(len(RHYTHMS) - 1, max(1, round(random.gauss(busy * len(RHYTHMS), 1))))]

    call, answer, rest = half() + half(), half() + half(), half() + "x-----.."
    turns = [random.choice((-1, 1)) for _ in range(BAR // 2)]  # the same contour in each bar makes a motif
    step = 2
    for bar, root in enumerate(roots):
        last = bar == len(roots) - 1
        for at, length, _ in _notes("x" + "-" * 11 if last else (call, answer, call, rest)[bar % 4], bar):
            step += -1 if step > 6 else 1 if step < -1 else turns[at % BAR // 2]
            if at % 8 == 0 or length >= 4:
                _, step = min(
                    (abs(s - step), s) for s in range(-2, 9) if (s - root) % 7 in ((0,) if last else (0, 2, 4))
                )
            yield at, length, step


def _notes(pattern: str, bar: int) -> Iterator[tuple[int, int, str]]:
    return ((bar * BAR + held.start(), len(held[0]), held[0][0]) for held in re.finditer(r"[^-.]-*", pattern))
