"""Levels from lifetime points, and streaks of days."""

from collections.abc import Collection
from math import isqrt
from typing import NamedTuple

STEP = 300  # level n lasts n times this many points, so the first good game reaches level 2
TITLES = (
    "Newcomer",
    "Toe-tapper",
    "Hummer",
    "Busker",
    "Crate digger",
    "Selector",
    "Session player",
    "Soloist",
    "Arranger",
    "Conductor",
    "Virtuoso",
    "Golden ear",
)


class Level(NamedTuple):
    number: int  # from 1, without end
    into: int  # points earned within this level
    span: int  # points from its start to the next

    @property
    def title(self) -> str:
        return TITLES[min(self.number, len(TITLES)) - 1]


def level(points: int) -> Level:
    points = max(points, 0)
    passed = (isqrt(8 * (points // STEP) + 1) - 1) // 2  # the largest n with 1 + 2 + ... + n steps in the points
    return Level(passed + 1, points - STEP * passed * (passed + 1) // 2, STEP * (passed + 1))


def days_in_a_row(played: Collection[int], today: int) -> int:
    """A streak stands until a whole day has gone by without play."""
    last = today if today in played else today - 1
    length = 0
    while last - length in played:
        length += 1
    return length
