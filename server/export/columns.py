"""Tables as typed, described columns, and their CSV.

A column holds each different value once and a small code for each row, so a value is quoted once, however long the
table is.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.engine.arrays import batches
from earmark.server.spreadsheets import guarded

Kind = Literal[
    "text", "integer", "number", "boolean", "texts", "numbers"
]  # the last two are lists, which CSV cannot hold

ROWS_AT_ONCE = 50_000
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # a spreadsheet may split at any of the three delimiters


class Column(NamedTuple):
    name: str
    meaning: str
    kind: Kind
    values: Sequence[Any]
    """None is a missing value."""
    codes: NDArray[Any]


def coded(name: str, meaning: str, values: Sequence[Any], codes: NDArray[Any], kind: Kind = "text") -> Column:
    """A negative code counts from the end."""
    return Column(name, meaning, kind, values, codes.astype(np.min_scalar_type(-len(values) - 1)))


def listed(name: str, meaning: str, values: Sequence[Any], kind: Kind = "text") -> Column:
    return coded(name, meaning, values, np.arange(len(values)), kind)


def numbers(name: str, meaning: str, values: NDArray[Any]) -> Column:
    """Fractions keep four decimals. A negative number is a missing one."""
    whole = values.dtype.kind in "iu"
    different, codes = np.unique(values if whole else values.astype(np.float64).round(4), return_inverse=True)
    present = [None if value < 0 else value for value in different.tolist()]
    return coded(name, meaning, present, codes, "integer" if whole else "number")


def flags(name: str, meaning: str, values: NDArray[Any]) -> Column:
    return coded(name, meaning, (False, True), values, "boolean")


def quoted(text: str) -> str:
    return '"' + guarded(text).replace('"', '""') + '"'


def cell(text: str) -> str:
    return quoted(text) if _NEEDS_QUOTES.search(text) else guarded(text)


def line(texts: Iterable[str]) -> str:
    return ",".join(map(cell, texts)) + "\n"


def write_csv(path: Path, table: Sequence[Column]) -> None:
    cells = [np.array(_cells(column), object) for column in table]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(line(column.name for column in table))
        for part in batches(len(table[0].codes), ROWS_AT_ONCE):
            columns = [texts[column.codes[part]].tolist() for texts, column in zip(cells, table, strict=True)]
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _cells(column: Column) -> list[str]:
    if column.kind == "text":
        return [cell(value) if value else "" for value in column.values]
    return ["" if value is None else str(value).lower() for value in column.values]
