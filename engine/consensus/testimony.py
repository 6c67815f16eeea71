"""What people heard and said, as columns, oldest row first. Clips, tags and players are small whole numbers from 0."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import Indices, Mask

Reals = NDArray[np.float64]
NOBODY = -1


class Source(IntEnum):
    TYPED = 0
    VERIFIED = 1
    SOLO = 2
    CATALOGUE = 3  # given with the tags in view
    RESEARCHER = 4  # a known answer
    IMPORTED = 5  # trusted
    VOTES = 6
    CHOICE = 7  # a yes that is a no to the other options of its batch


class Company(IntEnum):
    NONE = 0
    STRANGER = 1
    ACQUAINTANCE = 2  # a friend, or someone behind the same address
    STAND_IN = 3


def _all(default: int) -> Callable[[], Indices]:
    return lambda: np.array(default)


@dataclass
class _Columns:
    """A column that is left out, or given as one number, is the same for all rows."""

    clips: Indices

    def __post_init__(self) -> None:
        count = len(self.clips)
        for column in fields(self):
            values = np.asarray(getattr(self, column.name), dtype=np.intp)
            if values.ndim and values.shape != (count,):
                raise ValueError(f"Expected {count} {column.name}, not {values.shape}.")
            setattr(self, column.name, np.broadcast_to(values, count))

    def __len__(self) -> int:
        return len(self.clips)

    def take(self, rows: Mask | Indices) -> Self:
        return replace(self, **{column.name: getattr(self, column.name)[rows] for column in fields(self)})


@dataclass
class Words(_Columns):
    tags: Indices
    players: Indices
    """`NOBODY` for a trusted import."""
    answers: Indices
    """1 for yes, -1 for no. 0 is "not sure", or takes back a catalogue vote or a known answer."""
    sources: Indices = field(default_factory=_all(Source.VOTES))
    rounds: Indices = field(default_factory=_all(-1))
    """A number that the words and listens of one round share. For a choice, one that the rows of one file share."""
    partners: Indices = field(default_factory=_all(NOBODY))
    companies: Indices = field(default_factory=_all(Company.NONE))
    outcomes: Indices = field(default_factory=_all(0))
    """1 in a round that was won, -1 in one that was lost."""
    echoes: Indices = field(default_factory=_all(0))
    """1 where the partner had already shown the tag."""
    audits: Indices = field(default_factory=_all(0))
    """Above 0 where the question was drawn at random from the suggestions: a code for the suggestion's origin."""


@dataclass
class Listens(_Columns):
    """People who heard a clip in order to describe it. What they did not type is weak evidence too."""

    players: Indices
    rounds: Indices = field(default_factory=_all(-1))
    guesses: Indices = field(default_factory=_all(0))
    """1 for Same, -1 for Different."""
    outcomes: Indices = field(default_factory=_all(0))

    @classmethod
    def none(cls) -> "Listens":
        return cls(np.empty(0, np.intp), np.empty(0, np.intp))


def find(ordered: Indices, wanted: Indices) -> Indices:
    """The place of each wanted key among ascending ones, or -1."""
    if not len(ordered):
        return np.full(np.shape(wanted), -1)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def run_starts(ordered: Indices) -> Mask:
    """True at the first of each run of equal keys."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def sort_rows(keys: Indices) -> tuple[Indices, Indices]:
    """The keys, which are not negative, in order, and the rows that they came from. Equal keys keep their order.

    The array that is given is overwritten.
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        rows = np.argsort(keys, kind="stable")
        return keys[rows], rows
    # Sorting values is several times as fast as sorting places, so the row rides along in the low bits.
    rows = np.arange(len(keys))
    keys <<= bits
    keys |= rows
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=rows)
    keys >>= bits
    return keys, rows


def run_ends(ordered: Indices) -> Mask:
    return np.roll(run_starts(ordered), -1)


def totals(groups: Indices, values: NDArray[Any] | None, size: int) -> Reals:
    """The sum of the values, or the number of rows, in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
