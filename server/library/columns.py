"""A long table's columns as codes, so that each different cell is checked once however many rows repeat it."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from earmark.engine.arrays import Indices
from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.table import Table
from earmark.server.progress import Progress


class Column(NamedTuple):
    cells: list[str]  # the different ones, in order of appearance
    codes: Indices  # for each row, its cell's place among them
    rows: Indices  # the rows' numbers

    def read(self, meaning: Callable[[int, str], int]) -> Indices:
        """Each row's `meaning(row, cell)`, which is asked only at a cell's first row."""
        return np.fromiter((meaning(*first) for first in self._firsts()), np.intp)[self.codes]

    def spread(self, meanings: Callable[[int, str], Sequence[int]], among: Indices) -> tuple[Indices, Indices]:
        """For cells that mean any number of things: each thing's place in `among`, which picks rows, and the thing."""
        found = [meanings(*first) for first in self._firsts()]
        sizes, codes = np.fromiter(map(len, found), np.intp), self.codes[among]
        repeats = sizes[codes]
        if repeats.sum() > limits.TABLE_ROWS:
            raise InputError(f"The table's rows stand for more than {limits.TABLE_ROWS:,} labels. Split it.")
        places = np.repeat(np.arange(len(codes)), repeats)
        shift = sizes.cumsum()[codes] - repeats.cumsum()
        return places, np.fromiter(chain.from_iterable(found), np.intp)[np.arange(len(places)) + shift[places]]

    def _firsts(self) -> Iterator[tuple[int, str]]:
        is_new = np.diff(np.maximum.accumulate(self.codes), prepend=-1) > 0
        return zip(self.rows[is_new].tolist(), self.cells, strict=True)


def read_columns(table: Table, places: Sequence[int | None], progress: Progress) -> list[Column]:
    """A place that is None gives a column of empty cells."""
    numbers = array("q")
    coded = {at: (defaultdict[str, int](count().__next__), array("q")) for at in places if at is not None}
    remaining = table.rows(progress)
    while part := list(islice(remaining, 256)):
        numbers.extend(map(itemgetter(0), part))
        lines = [cells for _, cells in part]
        for at, (known, codes) in coded.items():
            codes.fromlist([*map(known.__getitem__, map(itemgetter(at), lines))])
    rows = np.asarray(numbers, np.intp)
    columns = {at: Column([*known], np.asarray(codes, np.intp), rows) for at, (known, codes) in coded.items()}
    return [Column([""], np.zeros_like(rows), rows) if at is None else columns[at] for at in places]
